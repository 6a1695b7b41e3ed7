/* Loaded into a C or C++ program before it starts. It shows each prompt as soon as it is printed,
   and puts the problem's seed in the place of one that comes from the clock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A program's own seed counts as a constant below this, and as a reading of the clock above it. */
#define LEAST_CLOCK 100000000UL

static int is_seeded, seeds_clock;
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

#define BILLION 1000000000LL

/* The nanoseconds since the reading in `first`, which is this one if there was none. */
static long long elapsed(clockid_t clock, long long *first) {
    struct timespec now;
    clock_gettime(clock, &now);
    long long reading = now.tv_sec * BILLION + now.tv_nsec;
    if (seeds_clock && !*first) {
        *first = reading;
    }
    return reading - *first;
}

/* C++'s engines are compiled into the program. For one that has an engine, each of these three clocks
   starts at the seed when it is first read. */
time_t time(time_t *copy) {
    static long long first;
    time_t now = elapsed(CLOCK_REALTIME, &first) / BILLION + (seeds_clock ? seed : 0);
    return copy ? *copy = now : now;
}

/* std::chrono::system_clock::now(), which is also that of high_resolution_clock. */
long long _ZNSt6chrono3_V212system_clock3nowEv(void) {
    static long long first;
    return elapsed(CLOCK_REALTIME, &first) + (seeds_clock ? seed : 0);
}

/* std::chrono::steady_clock::now() */
long long _ZNSt6chrono3_V212steady_clock3nowEv(void) {
    static long long first;
    return elapsed(CLOCK_MONOTONIC, &first) + (seeds_clock ? seed : 0);
}

__attribute__((constructor)) static void start(void) {
    const char *stated = getenv("JUDGE_SEED");
    if (getenv("JUDGE_UNBUFFERED")) {
        setvbuf(stdout, NULL, _IONBF, 0);
    }
    if (stated) {
        is_seeded = 1;
        seeds_clock = getenv("JUDGE_SEEDS_CLOCK") != NULL;
        seed = strtoul(stated, NULL, 10);
        srand(seed);
        srand48(seed);
    }
}
