// RUN: overloads --threads 1 --arg d=0 --arg c=0 --arg out=zeros:10 --print out
// RUN: constructors --threads 1 --arg out=zeros:4 --print out
#include <metal_stdlib>
using namespace metal;

// Each form gives its own number, and an object gets the form of its own address space.
template <typename T> struct Cell {
    T value;

    int form() thread { return 1; }
    int form() const thread { return 2; }
    int form() device { return 3; }
    int form() const device { return 4; }
    int form() constant { return 5; }
    auto form() threadgroup -> int { return 6; }
    int form() const ray_data { return 7; }
    device T &held() device;
    operator int() const thread { return 10; }
    operator int() const device { return 20; }
};
template <typename T> device T &Cell<T>::held() device { return value; }

kernel void overloads(device Cell<int> *d, constant Cell<int> &c, device int *out) {
    threadgroup Cell<int> shared;
    Cell<int> own;
    const Cell<int> fixed = {};
    out[0] = own.form();
    out[1] = fixed.form();
    out[2] = d->form();
    out[3] = ((const device Cell<int> *)d)->form();
    out[4] = c.form();
    out[5] = shared.form();
    out[6] = Cell<int>().form();
    out[7] = own + 0;
    out[8] = *d + 0;
    d->held() = 30;
    out[9] = d->value;
}

struct Level {
    int value;
    Level() thread = default;
    Level() threadgroup = default;
    constexpr Level(int v) thread : value(v) {}
    constexpr Level(int v) constant : value(10 * v) {}
    Level(const thread Level &other) = default;
    Level(const ray_data Level &other) : value(-1) {}
    void operator=(int v) threadgroup { value = 100 * v; }
};
constant Level seventh(7);

kernel void constructors(device int *out) {
    threadgroup Level shared[2];
    Level own(3), copy = own;
    shared[1] = 4;
    out[0] = seventh.value;
    out[1] = own.value;
    out[2] = copy.value;
    out[3] = shared[1].value;
}
