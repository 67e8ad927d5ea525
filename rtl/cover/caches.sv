// Evictions and refills under traffic. has_access: an earlier operation has yet to run.
`include "vb_cover.svh"

`VB_COVER(vb_cache, hit, looks_up && !found.absent && !found.miss)
`VB_COVER(vb_cache, evicts_dirty, looks_up && found.write_back)
`VB_COVER(vb_cache, evicts_under_traffic, looks_up && found.write_back && has_access)
`VB_COVER(vb_cache, evicts_line_in_use,
          looks_up && found.miss && has_access && !access.absent && access.line == found.line)
`VB_COVER(vb_cache, hit_behind_miss,
          looks_up && !found.absent && !found.miss && has_access && !valid_o)
`VB_COVER(vb_cache, miss_behind_miss, looks_up && found.miss && has_access && !valid_o)
`VB_COVER(vb_cache, refill_waits_for_write_back, has_lookup && found.miss && may_be_leaving)
`VB_COVER(vb_cache, write_back_waits_for_bus,
          has_access && !valid_o && access.write_back && read_i.valid && !write_i.ready)
