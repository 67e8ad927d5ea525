# The engine as it would be built for a product.

const CACHE_WAYS 4
const QP_CACHE_SETS 64
const CQ_CACHE_SETS 16
const KEY_CACHE_SETS 64
const LIST_DEPTH 256 "Entries of a work list that stay on the chip"
const CLEAR_CYCLES 1024 "After reset: one for each row of the longest on-chip table"
