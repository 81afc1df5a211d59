// A switch is a search over its labels as unsigned numbers, whatever their order in the source.
// RUN: choose --threads 12 --arg x=-7,-1,0,1,2,3,5,8,100,2147483647,4,-2 --print x
kernel void choose(device int *x, uint i [[thread_position_in_grid]]) {
    int y = 0;
    switch (x[i]) {
    case 100: y = 1; break;
    case -1: y = 2; break;
    case 5: y = 30;
    case 0: y += 3; break;
    default: y = -1; break;
    case 2147483647: y = 4; break;
    case 3:
    case 1: y = 5; break;
    case -7: y = 6; break;
    case 8: return;
    case 2: y = 7;
    }
    x[i] = y;
}
