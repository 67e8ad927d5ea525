# The engine as it would be built for a product.

const CACHE_WAYS 8
const QP_CACHE_SETS 128
const CQ_CACHE_SETS 8
const KEY_CACHE_SETS 32
const QP_QUEUE_DEPTH 256 "Operations between their lookup and their execution in the QP unit"
const LIST_DEPTH 256 "Entries of a work list that stay on the chip"
const CLEAR_CYCLES 1024 "After reset: one for each row of the longest on-chip table"
