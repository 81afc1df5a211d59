// The reciprocal of 2^-17 is too large for a half, and that of 2^127 is flushed to 0 as a float.
// RUN: halves --threads 1 --arg x=0.0009765625,0.001953125 --arg by=0.00000762939453125 --arg n=2 --checks all --print x
// RUN: floats --threads 1 --arg x=1.7014118e38 --arg by=1.7014118e38 --arg n=1 --checks all --print x
// Ordinary divisors, and a division by 0, give no warning.
// RUN: halves --threads 1 --arg x=rand:500 --arg by=30000 --arg n=500 --checks all
// RUN: floats --threads 1 --arg x=rand:500 --arg by=0.3 --arg n=500 --checks all
// RUN: floats --threads 1 --arg x=0,1 --arg by=0 --arg n=2 --checks all --print x
template <typename T> void divide_all(device T *x, T by, uint n) {
    for (uint k = 0; k < n; k++)
        x[k] /= by;
}

kernel void halves(device half *x, constant half &by, constant uint &n) {
    divide_all(x, by, n);
}

kernel void floats(device float *x, constant float &by, constant uint &n) {
    divide_all(x, by, n);
}
