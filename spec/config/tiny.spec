# Caches and lists so small that nearly every access evicts or spills.

const CACHE_WAYS 2
const QP_CACHE_SETS 2
const CQ_CACHE_SETS 2
const KEY_CACHE_SETS 2
const QP_QUEUE_DEPTH 64 "Operations between their lookup and their execution in the QP unit"
const LIST_DEPTH 2 "Entries of a work list that stay on the chip"
const CLEAR_CYCLES 256 "After reset: one for each row of the longest on-chip table"
