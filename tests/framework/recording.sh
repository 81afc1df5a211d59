#!/bin/sh
# A program that knows only Metal's API is recorded, and replayed without it.
. "${top_srcdir:?}/tests/cli/tap.sh"
program=${top_builddir:?}/tests/framework/test_framework

# Five dispatches: shared and private storage, blits, an indirect grid and threadgroup memory.
cases=threadgroup_memory_is_bound,private_buffers_are_reached,an_indirect_dispatch,wrapped_pages
succeeds "the variable records it" env FOIL_RECORD=plain "$program" $cases
says "it replays" 0 "5 dispatches: 5 identical" foil replay plain --ulp 0
if [ -n "${FOIL_METAL_FRAMEWORK:-}" ]; then
    says "on the Metal back end too" 0 "5 identical" foil replay plain --backend metal
fi
succeeds "foil exec records it" foil exec --checks default,unsynchronized --record deferred -- \
    "$program" $cases
says "and deferred work gives the same trace" 0 "5 identical" foil diff plain deferred

# Of this case's four dispatches, two reach a buffer that is not resident.
succeeds "addresses" env FOIL_RECORD=pointers "$program" reached_by_address
capture foil replay pointers
[ $status = 1 ] && grep -q '4 dispatches: 2 identical, 2 with a fault' "$work/stdout"
verdict $? "are relocated where the buffer was resident"
