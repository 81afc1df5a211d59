// Inlining would make 2^40 additions of this. A large function that folds away does no harm.
// REFUSE: explodes --threads 1 --arg x=0
// RUN: folded --threads 1 --arg x=0 --print x
template <int N> void doubles(device uint *x) {
    doubles<N - 1>(x);
    doubles<N - 1>(x);
}
template <> void doubles<0>(device uint *x) { *x += 1; }

void perhaps(device uint *x, bool is_wanted) {
    if (is_wanted)
        doubles<40>(x);
}

kernel void explodes(device uint *x) { perhaps(x, true); }

kernel void folded(device uint *x) {
    perhaps(x, false);
    doubles<3>(x);
}
