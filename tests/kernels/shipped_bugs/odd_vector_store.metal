// A 4-byte vector stored at an odd offset lands on the word below it.
// https://github.com/pytorch/pytorch/pull/183672
// FAULT: put -D VECTOR=uchar4 --threads 1 --arg bytes=zeros:6 --arg offset=1
// RUN: put -D VECTOR=uchar4 --threads 1 --checks none --arg bytes=zeros:6 --arg offset=1
//+ --print bytes
// RUN: put -D VECTOR=packed_uchar4 --threads 1 --checks all --arg bytes=zeros:6 --arg offset=1
//+ --print bytes
#include <metal_stdlib>
using namespace metal;

kernel void put(device uchar *bytes, constant uint &offset) {
    *(device VECTOR *)(bytes + offset) = VECTOR(1, 2, 3, 4);
}
