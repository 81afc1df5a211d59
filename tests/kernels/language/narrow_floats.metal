// half and bfloat round after every operation, so the small terms here are lost one at a time.
// RUN: sums --threads 1 --arg h=2048,1 --arg b=256,1 --arg out=zeros:2 --print out
kernel void sums(device half *h, device bfloat *b, device float *out) {
    out[0] = h[0] + h[1] + h[1];
    out[1] = b[0] + b[1] + b[1];
}
