// (c * x) * x becomes (x * x) * c, whose square may leave the type's range.
// RUN: squares --threads 1 --arg h=512 --arg x=0x1p-80 --print h --print x
// RUN: squares --threads 1 --arg h=512 --arg x=0x1p-80 --checks all --print h --print x
// RUN: squares --threads 1 --arg h=512 --arg x=0x1p-80 --checks all --math safe --print h --print x
kernel void squares(device half *h, device float *x) {
    *h = 0.015625h * *h * *h;
    *x = 0x1p100f * *x * *x;
}
