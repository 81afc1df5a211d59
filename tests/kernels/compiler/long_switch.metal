// A switch of 256 cases in a loop is cut into several functions, which values and waiting lanes cross.
// Case k makes k into k * (k + 7) + 1, and any other value stays.
// RUN: twice --threads 6 --arg x=0,1,12,13,255,256 --arg rounds=2,2,2,2,1,2 --print x
#define CASE(k) case (k): v = v * ((k) + 7) + 1; break;
#define FOUR(k) CASE(4 * (k)) CASE(4 * (k) + 1) CASE(4 * (k) + 2) CASE(4 * (k) + 3)
#define SIXTEEN(k) FOUR(4 * (k)) FOUR(4 * (k) + 1) FOUR(4 * (k) + 2) FOUR(4 * (k) + 3)
#define MANY(k) SIXTEEN(4 * (k)) SIXTEEN(4 * (k) + 1) SIXTEEN(4 * (k) + 2) SIXTEEN(4 * (k) + 3)

kernel void twice(device uint *x, device const uint *rounds, uint i [[thread_position_in_grid]]) {
    uint v = x[i];
    for (uint round = 0; round < rounds[i]; round++)
        switch (v) { MANY(0) MANY(1) MANY(2) MANY(3) }
    x[i] = v;
}
