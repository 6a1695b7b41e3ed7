/* Loaded into a C or C++ program before it starts. It shows each prompt as soon as it is printed,
   and puts the problem's seed in the place of one that comes from the clock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* A program's own seed counts as a constant below this, and as a reading of the clock above it. */
#define LEAST_CLOCK 100000000UL

static int is_seeded;
static unsigned seed;

static unsigned long steadied(unsigned long own) {
    return is_seeded && own >= LEAST_CLOCK ? seed : own;
}

void srand(unsigned own) {
    ((void (*)(unsigned))dlsym(RTLD_NEXT, "srand"))(steadied(own));
}

void srandom(unsigned own) {
    ((void (*)(unsigned))dlsym(RTLD_NEXT, "srandom"))(steadied(own));
}

void srand48(long own) {
    ((void (*)(long))dlsym(RTLD_NEXT, "srand48"))(steadied(own));
}

/* std::random_device::_M_getval() of libstdc++. */
unsigned _ZNSt13random_device9_M_getvalEv(void *device) {
    static unsigned drawn;
    if (!is_seeded) {
        return ((unsigned (*)(void *))dlsym(RTLD_NEXT, __func__))(device);
    }
    unsigned mixed = __sync_fetch_and_add(&drawn, 1) * 0x9e3779b9u;
    mixed = (mixed ^ mixed >> 16) * 0x85ebca6bu;
    mixed = (mixed ^ mixed >> 13) * 0xc2b2ae35u;
    return seed + (mixed ^ mixed >> 16);
}

__attribute__((constructor)) static void start(void) {
    const char *stated = getenv("JUDGE_SEED");
    if (getenv("JUDGE_UNBUFFERED")) {
        setvbuf(stdout, NULL, _IONBF, 0);
    }
    if (stated) {
        is_seeded = 1;
        seed = strtoul(stated, NULL, 10);
        srand(seed);
        srand48(seed);
    }
}
