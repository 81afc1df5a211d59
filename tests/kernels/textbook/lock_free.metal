// Atomics with no barrier between them, each part of a sound protocol.
#include "inputs.h"

inline void fence() {
    atomic_thread_fence(mem_flags::mem_threadgroup | mem_flags::mem_device, memory_order_seq_cst,
                        thread_scope_device);
}

inline void clear(threadgroup atomic_uint *words, uint count, uint t, uint value = 0) {
    if (t < count)
        atomic_store_explicit(words + t, value, RELAXED);
    sync();
}

// RUN: float_sum --checks all --threads 128 --group-size 128 --arg out=uninit:1 --expect out=8128
kernel void float_sum(device float *out, uint t IN_GROUP) {
    threadgroup atomic_uint sum;
    clear(&sum, 1, t);
    uint old = atomic_load_explicit(&sum, RELAXED);
    while (!atomic_compare_exchange_weak_explicit(
        &sum, &old, as_type<uint>(as_type<float>(old) + t), RELAXED, RELAXED)) {
    }
    sync();
    if (t == 0)
        *out = as_type<float>(atomic_load_explicit(&sum, RELAXED));
}

// RUN: test_then_max --checks all --threads 128 --group-size 128 --arg out=uninit:1
//+ --expect out=127
kernel void test_then_max(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint most;
    clear(&most, 1, t);
    if (shuffled(t) > atomic_load_explicit(&most, RELAXED))
        atomic_fetch_max_explicit(&most, shuffled(t), RELAXED);
    sync();
    if (t == 0)
        *out = atomic_load_explicit(&most, RELAXED);
}

// RUN: spin_lock --checks all --threads 128 --group-size 128 --arg out=uninit:1 --expect out=8128
kernel void spin_lock(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint lock;
    threadgroup uint sum;
    if (t == 0)
        sum = 0;
    clear(&lock, 1, t);
    for (bool is_done = false; !is_done;) {
        if (atomic_exchange_explicit(&lock, 1, RELAXED) == 0) {
            fence();
            sum += t;
            fence();
            atomic_store_explicit(&lock, 0, RELAXED);
            is_done = true;
        }
    }
    sync();
    if (t == 0)
        *out = sum;
}

// RUN: ticket_lock --checks all --threads 128 --group-size 128 --arg out=uninit:1 --expect out=6
kernel void ticket_lock(device uint *out, uint t IN_GROUP, uint lane LANE, uint s SIMDGROUP) {
    threadgroup atomic_uint words[2];
    threadgroup uint sum;
    if (t == 0)
        sum = 0;
    clear(words, 2, t);
    if (lane == 0) {
        uint ticket = atomic_fetch_add_explicit(&words[0], 1, RELAXED);
        while (atomic_load_explicit(&words[1], RELAXED) != ticket) {
        }
        fence();
        sum += s;
        fence();
        atomic_store_explicit(&words[1], ticket + 1, RELAXED);
    }
    sync();
    if (t == 0)
        *out = sum;
}

// RUN: hash_set --checks all --threads 128 --group-size 128 --arg distinct=0 --expect distinct=40
kernel void hash_set(device atomic_uint *distinct, uint t IN_GROUP) {
    threadgroup atomic_uint slots[64];
    clear(slots, 64, t, ~0u);
    uint key = shuffled(t) % 40;
    for (uint at = key * 6 % 64;;) {
        uint seen = atomic_load_explicit(slots + at, RELAXED);
        if (seen == ~0u &&
            atomic_compare_exchange_weak_explicit(slots + at, &seen, key, RELAXED, RELAXED)) {
            atomic_fetch_add_explicit(distinct, 1, RELAXED);
            break;
        }
        if (seen == key)
            break;
        at = seen == ~0u ? at : (at + 1) % 64;
    }
}

// RUN: union_find --checks all --threads 128 --group-size 128 --arg out=uninit:8
//+ --expect out=0,1,2,0,1,2,0,1
inline uint find(threadgroup atomic_uint *parents, uint node) {
    for (uint parent; (parent = atomic_load_explicit(parents + node, RELAXED)) != node;) {
        uint above = atomic_load_explicit(parents + parent, RELAXED);
        atomic_store_explicit(parents + node, above, RELAXED);
        node = above;
    }
    return node;
}
kernel void union_find(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint parents[128];
    clear(parents, 128, t, t);
    for (uint a = shuffled(t), b = a + 3; b < 128;) {
        a = find(parents, a);
        b = find(parents, b);
        uint high = max(a, b);
        if (a == b || atomic_compare_exchange_weak_explicit(parents + high, &high, min(a, b),
                                                            RELAXED, RELAXED))
            break;
    }
    sync();
    uint root = find(parents, t);
    if (t < 8)
        out[t] = root;
}

// RUN: work_queue --checks all --threads 128 --group-size 128 --arg out=uninit:300
//+ --expect out=iota:300
kernel void work_queue(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint next;
    clear(&next, 1, t);
    while (atomic_load_explicit(&next, RELAXED) < 300) {
        uint item = atomic_fetch_add_explicit(&next, 1, RELAXED);
        if (item < 300)
            out[item] = item;
    }
}

// RUN: mailbox --checks all --threads 128 --group-size 128 --arg out=uninit:1 --expect out=42
kernel void mailbox(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint flag, letter;
    clear(&flag, 1, t);
    if (t == 100) {
        atomic_store_explicit(&letter, 42, RELAXED);
        fence();
        atomic_store_explicit(&flag, 1, RELAXED);
    } else if (t == 0) {
        while (atomic_exchange_explicit(&flag, 0, RELAXED) == 0) {
        }
        fence();
        *out = atomic_load_explicit(&letter, RELAXED);
    }
}

// RUN: search_until_found --checks all --threads 128 --group-size 128 --arg out=uninit:1
//+ --expect out=26
kernel void search_until_found(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint found;
    clear(&found, 1, t);
    for (uint wanted = 1077; wanted < 2000 && !atomic_load_explicit(&found, RELAXED); wanted += 500)
        if (shuffled(t) + 1500 == wanted)
            atomic_store_explicit(&found, t + 1, RELAXED);
    sync();
    if (t == 0)
        *out = atomic_load_explicit(&found, RELAXED) - 1;
}

// RUN: last_to_arrive --checks all --threads 128 --group-size 128 --arg out=uninit:1
//+ --expect out=8128
kernel void last_to_arrive(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint words[2];
    clear(words, 2, t);
    atomic_fetch_add_explicit(&words[0], t, RELAXED);
    fence();
    if (atomic_fetch_add_explicit(&words[1], 1, RELAXED) == 127) {
        fence();
        *out = atomic_load_explicit(&words[0], RELAXED);
        atomic_store_explicit(&words[1], 0, RELAXED);
    }
}

// RUN: push_on_stack --checks all --threads 128 --group-size 128 --arg out=uninit:1
//+ --expect out=8128
kernel void push_on_stack(device uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint top;
    threadgroup uint below[128];
    clear(&top, 1, t, ~0u);
    uint old = atomic_load_explicit(&top, RELAXED);
    do
        below[t] = old;
    while (!atomic_compare_exchange_weak_explicit(&top, &old, t, RELAXED, RELAXED));
    sync();
    if (t != 0)
        return;
    *out = 0;
    for (uint node = atomic_load_explicit(&top, RELAXED); node != ~0u; node = below[node])
        *out += node;
}

// RUN: compact --checks all --threads 128 --group-size 128 --arg out=0 --expect out=2709
kernel void compact(device atomic_uint *out, uint t IN_GROUP) {
    threadgroup atomic_uint count;
    threadgroup uint kept[128];
    clear(&count, 1, t);
    if (shuffled(t) % 3 == 0)
        kept[atomic_fetch_add_explicit(&count, 1, RELAXED)] = shuffled(t);
    sync();
    if (t < atomic_load_explicit(&count, RELAXED))
        atomic_fetch_add_explicit(out, kept[t], RELAXED);
}

// RUN: last_group_sums --checks all --threads 192 --group-size 32 --arg sums=uninit:6 --arg done=0
//+ --arg out=uninit:1 --expect out=18336
kernel void last_group_sums(coherent(device) device uint *sums, device atomic_uint *done,
                            device uint *out, uint i IN_GRID, uint t IN_GROUP, uint g GROUP) {
    uint sum = simd_sum(i);
    if (t != 0)
        return;
    sums[g] = sum;
    fence();
    if (atomic_fetch_add_explicit(done, 1, RELAXED) != 5)
        return;
    fence();
    *out = 0;
    for (uint other = 0; other < 6; other++)
        *out += sums[other];
}

// RUN: chained_scan --checks all --threads 384 --group-size 64 --arg ticket=0
//+ --arg prefixes=zeros:6 --arg x=ones:384 --expect x=iota:384
kernel void chained_scan(device atomic_uint *ticket, device atomic_uint *prefixes, device uint *x,
                         uint t IN_GROUP, uint lane LANE, uint s SIMDGROUP) {
    const uint ready = 1u << 31;
    threadgroup uint tile, before, totals[2];
    if (t == 0)
        tile = atomic_fetch_add_explicit(ticket, 1, RELAXED);
    sync();
    uint value = x[tile * 64 + t], sum = simd_prefix_exclusive_sum(value);
    if (lane == 31)
        totals[s] = sum + value;
    sync();
    if (t == 0) {
        uint prefix = tile == 0 ? ready : 0;
        while (!(prefix & ready))
            prefix = atomic_load_explicit(prefixes + tile - 1, RELAXED);
        before = prefix & ~ready;
        atomic_store_explicit(prefixes + tile, prefix + totals[0] + totals[1], RELAXED);
    }
    sync();
    x[tile * 64 + t] = before + (s ? totals[0] : 0) + sum;
}
