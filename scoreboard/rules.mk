SCOREBOARD_OBJECTS := $(call objects_of,$(wildcard scoreboard/*.c))
SCOREBOARD_LIBS := -ldeflate
