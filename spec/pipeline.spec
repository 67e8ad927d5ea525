# The records that pass between the engine's blocks, and the depths of their queues.
