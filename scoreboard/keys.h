/* Memory keys, the requests that change them, and the buffers that are named through them.
 *
 * The moment at which a request changes a key cannot be seen. So a change begins when it may have
 * run, and settles when it surely has. In between, the old and the new mapping both permit, and
 * neither obliges. Only its own agent, which is one half of a QP, sees its changes in order. */
#ifndef VB_SCOREBOARD_KEYS_H
#define VB_SCOREBOARD_KEYS_H

#include "scoreboard/memory.h"

#define SB_WHOLE UINT64_MAX
#define SB_OUTSIDER NULL /* The agent for whom no change is ordered. */

enum { SB_REMOTE_RIGHTS = VB_SB_REMOTE_WRITE | VB_SB_REMOTE_READ | VB_SB_REMOTE_ATOMIC };

struct sb_keys {
    LIST_HEAD(, sb_key) all;
    struct sb_map by_index;
    LIST_HEAD(, sb_span) keyless_spans;
    LIST_HEAD(, sb_key_change) blocked_changes;
};

/* ---- keys.c ---- */

/* An entry of the key table. */
struct sb_key {
    LIST_ENTRY(sb_key) link;
    uint32_t value; /* After the last change that has settled. */
    enum vb_sb_key_kind kind;
    uint32_t pd;
    bool privileged;
    bool doubted;      /* Changes have raced, or one's outcome was never seen. */
    uint64_t dying_at; /* The begin of its destruction. */
    bool had_windows;  /* At that moment, possibly. */
    TAILQ_HEAD(sb_mappings, sb_mapping) mappings;
    TAILQ_HEAD(sb_key_changes, sb_key_change) changes; /* Begun, and not settled. */

    const void *last_agent;
    uint64_t changed_at;
    uint64_t changed_by_another_at; /* Than the last agent. */
    uint64_t windows_changed_at;
};

/* What a key grants from a creation, registration or bind until its end. */
struct sb_mapping {
    TAILQ_ENTRY(sb_mapping) link;
    struct sb_key *key;
    uint32_t value;
    unsigned rights;
    uint32_t qpn; /* That made it. */
    bool zero_based;
    uint64_t first; /* The address that requests give for its first byte. */
    uint64_t length;
    LIST_HEAD(, sb_span) spans;

    const void *agent;
    uint64_t made_at; /* The begin of its change. */
    uint64_t settled_at;

    /* A window's root is its parent. Any other mapping is its own, and has the fields below. */
    struct sb_mapping *root;
    uint64_t root_offset;
    LIST_ENTRY(sb_mapping) window_link;

    LIST_HEAD(, sb_mapping) windows;
    struct sb_owner page_table;
    bool contiguous;
    unsigned page_log;
    uint64_t first_byte; /* Its bus address if contiguous, else its place in the first page. */
    uint64_t pages[];
};

enum sb_view { SB_GONE, SB_DOUBTFUL, SB_SURE };

struct sb_key *sb_find_key(const struct vb_sb_engine *engine, uint32_t value); /* By its index. */
void sb_free_keys(struct vb_sb_engine *engine);
void sb_note_key_change(struct vb_sb_engine *engine, struct sb_key *key, const void *agent);

size_t sb_count_pages(const struct vb_sb_key *config);
/* With a parent, `config` gives only the key, the rights and a range of the parent. */
struct sb_mapping *sb_add_mapping(struct vb_sb_engine *engine, struct sb_key *key,
                                  const struct vb_sb_key *config, struct sb_mapping *parent);
void sb_free_mapping(struct vb_sb_engine *engine, struct sb_mapping *mapping, bool invalidated);

enum sb_view sb_view_mapping(const struct sb_mapping *mapping, const void *agent);
/* The newest mapping with this value that the agent may meet, or NULL. */
struct sb_mapping *sb_find_mapping(const struct vb_sb_engine *engine, uint32_t value,
                                   const void *agent);
/* SB_SURE if a window surely is bound to the key, SB_GONE if surely none is. */
enum sb_view sb_view_windows(const struct sb_key *key, const void *agent);

/* ---- key_changes.c ---- */

enum sb_change_kind { SB_INVALIDATION, SB_BINDING, SB_REGISTRATION };

enum sb_change_state {
    SB_CHANGE_IDLE,
    SB_CHANGE_BLOCKED, /* It cannot succeed as the keys are now. */
    SB_CHANGE_BEGUN,
    SB_CHANGE_SETTLED,
};

struct sb_key_change {
    TAILQ_ENTRY(sb_key_change) link;
    LIST_ENTRY(sb_key_change) blocked_link;
    struct sb_qp *qp;
    const void *agent;
    enum sb_change_kind kind;
    enum sb_change_state state;
    bool overtaken; /* Its agent's later requests do not wait for it. */
    bool may_fail;
    bool raced;
    uint64_t began_at;
    struct sb_key *key; /* While it is among the key's changes. */

    struct vb_sb_key config;
    uint32_t parent;
    struct vb_sb_range page_list;
    uint64_t pages[];
};

struct sb_key_change *sb_new_invalidation(struct sb_qp *qp, const void *agent, uint32_t key);
struct sb_key_change *sb_new_binding(struct sb_qp *qp, const struct vb_sb_bind *bind);
struct sb_key_change *sb_new_registration(struct sb_qp *qp,
                                          const struct vb_sb_registration *registration);

void sb_begin_change(struct sb_key_change *change);
/* Call it when a key has come to allow more. */
void sb_retry_blocked_changes(struct vb_sb_engine *engine);

enum sb_outcome { SB_TOOK_EFFECT, SB_HAD_NO_EFFECT, SB_OUTCOME_UNKNOWN };

/* Only the first outcome counts. These three take NULL for a request that changes no key. */
void sb_end_change(struct sb_key_change *change, enum sb_outcome outcome);
bool sb_change_may_fail(const struct sb_key_change *change);

static inline bool sb_change_may_succeed(const struct sb_key_change *change)
{
    return !change || change->state >= SB_CHANGE_BEGUN;
}

bool sb_change_ends(const struct sb_key_change *change, const struct sb_mapping *mapping);

/* ---- buffers.c ---- */

/* A QP or an SRQ, as a key check sees it. */
struct sb_key_user {
    struct vb_sb_engine *engine;
    struct sb_qp *qp; /* NULL for an SRQ. */
    struct sb_pool *pool;
    uint32_t pd;
};

enum sb_key_check {
    SB_KEY_ALLOWS,
    SB_KEY_MISSING,
    SB_KEY_OF_OTHER_PD,
    SB_KEY_LACKS_RIGHT,
    SB_KEY_TOO_SHORT,
    SB_KEY_PRIVILEGED,
    SB_KEY_IS_WINDOW,
    SB_KEY_OF_OTHER_QP,
};

/* An SGE, or the range in a RETH. */
struct sb_span {
    LIST_ENTRY(sb_span) link;
    const struct sb_key_user *user;
    const void *agent;
    struct vb_sb_sge sge;
    unsigned right;             /* What the key must grant; 0 to read locally. */
    struct sb_mapping *mapping; /* NULL while no byte may move. */
    uint32_t usable_start;      /* The bytes that the key covers. */
    uint32_t usable_end;
    uint32_t revoked_end; /* Those that it covered until it was revoked; see sb_revoke_mapping. */
    bool listed;
    bool placed;      /* Bytes are expected at its addresses, so it keeps to its mapping. */
    bool key_trouble; /* A key check may have failed. */
    bool bus_error;

    /* For coverage. */
    uint8_t check;
    bool has_served; /* A key has allowed it, and the next two are that key's. */
    uint8_t key_class;
    bool zero_based;
};

struct sb_buffer {
    struct sb_span *spans;
    size_t count;
    uint64_t length;
};

/* Bytes of a buffer that are contiguous within one page. */
struct sb_run {
    struct sb_span *span;
    uint64_t address;
    uint32_t length;
};

/* How many of these bytes, from the first on, lie in the run. */
static inline uint32_t sb_bytes_from(const struct sb_run *run, uint64_t address, uint32_t length)
{
    if (!sb_overlap(run->address, run->length, address, 1))
        return 0;
    return (uint32_t)MIN(length, run->address + run->length - address);
}

/* `spans` is zeroed room for `count`. */
void sb_describe_buffer(struct sb_buffer *buffer, struct sb_span *spans,
                        const struct sb_key_user *user, const struct vb_sb_sge *sges, size_t count,
                        unsigned right);
/* Lets the engine use the buffer until it is closed. */
void sb_open_buffer(struct sb_buffer *buffer, const void *agent);
void sb_close_buffer(struct sb_buffer *buffer);

/* A request that came before its key may yet find it. */
void sb_offer_mapping(struct vb_sb_engine *engine, struct sb_mapping *mapping);
/* The mapping is no longer among its key's. */
void sb_revoke_mapping(struct sb_mapping *mapping, bool invalidated);

/* Finds up to `length` bytes at `offset`. False if the buffer or its keys do not reach there. */
bool sb_find_run(const struct sb_buffer *buffer, uint64_t offset, uint32_t length,
                 struct sb_run *run);
/* False unless the key gives an atomic all its bytes, aligned. */
bool sb_find_atomic_run(const struct sb_buffer *buffer, struct sb_run *run);
/* For one span: its address is a multiple of its length, but its key maps it to one that is not. */
bool sb_is_mapped_askew(const struct sb_buffer *buffer);
/* How many bytes from `offset` on the engine may have fetched before their key was invalidated. */
uint32_t sb_count_revoked(const struct sb_buffer *buffer, uint64_t offset);
/* True if its keys give all its bytes, or did until they were invalidated. */
bool sb_may_have_read(const struct sb_buffer *buffer);

/* These look only at spans that start within the first `reach` bytes. */
bool sb_has_key_trouble(const struct sb_buffer *buffer, uint64_t reach);
bool sb_has_bus_error(const struct sb_buffer *buffer, uint64_t reach);

/* Marks every buffer that is read from these bytes. */
void sb_fail_readers(struct vb_sb_engine *engine, uint64_t address, uint32_t length);

#endif
