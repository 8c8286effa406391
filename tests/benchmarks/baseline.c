/* The workloads in C, each loop written for the one case, in float64. speed.py builds and runs it.
 * It prints steps a second, or W4's seconds. Traces on the grid are dropped below 1e-6. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#define INLINE static inline __attribute__((always_inline))
#define STEPS 50000
typedef struct { uint64_t a, b, c, d; } Rng;
typedef double V __attribute__((vector_size(32), may_alias));
INLINE uint64_t rol(uint64_t x, int k) { return x << k | x >> (64 - k); }
INLINE uint64_t draw(Rng *g) {
    uint64_t out = rol(g->a + g->d, 23) + g->a, t = g->b << 17;
    g->c ^= g->a; g->d ^= g->b; g->b ^= g->c; g->a ^= g->d; g->c ^= t; g->d = rol(g->d, 45);
    return out;
}
INLINE Rng seeded(uint64_t s) {
    Rng g = {s * 0x9e3779b97f4a7c15u + 1, 0x243f6a8885a308d3u, 0x13198a2e03707344u, 0xa4093822299f31d0u};
    for (int i = 0; i < 20; i++) draw(&g);
    return g;
}
INLINE double top(const double *q, int n) {
    double m = q[0];
    for (int i = 1; i < n; i++) m = q[i] > m ? q[i] : m;
    return m;
}
/* One draw: the high half decides whether to explore, the low half which action or tie. */
INLINE int pick(const double *q, int n, Rng *g) {
    uint64_t u = draw(g), lo = (uint32_t)u;
    if (u >> 32 < 429496730u) return lo * n >> 32;
    double m = top(q, n);
    unsigned ties = 0;
    for (int i = 0; i < n; i++) ties |= (q[i] == m) << i;
    if (ties & (ties - 1))
        for (int k = lo * __builtin_popcount(ties) >> 32; k; k--) ties &= ties - 1;
    return __builtin_ctz(ties);
}
static int nxt[3600];
static double rew[3600], check;
static void grid(int h, int w, int cliff) {
    for (int s = 0; s < h * w; s++) for (int a = 0; a < 4; a++) {
        int y = s / w + (a == 2) - (a == 0), x = s % w + (a == 1) - (a == 3);
        int t = y < 0 || y >= h || x < 0 || x >= w ? s : y * w + x, fell = cliff && t > 36 && t < 47;
        nxt[4 * s + a] = fell ? 36 : t; rew[4 * s + a] = fell ? -100 : -1;
    }
}
INLINE long cliff(int seed, int sarsa) {
    Rng g = seeded(seed);
    double Q[192] = {0};
    long n = 0;
    for (int ep = 0; ep < 500; ep++) {
        int s = 36, a = sarsa ? pick(Q + 144, 4, &g) : 0;
        double ret = 0;
        for (; s != 47; n++) {
            int i = 4 * s + (sarsa ? a : pick(Q + 4 * s, 4, &g));
            s = nxt[i];
            if (sarsa) a = pick(Q + 4 * s, 4, &g);
            Q[i] += .5 * (rew[i] + (sarsa ? Q[4 * s + a] : top(Q + 4 * s, 4)) - Q[i]);
            ret += rew[i];
        }
        if (ep >= 400) check += ret / 100;
    }
    return n;
}
/* Replacing traces, over the last 120 visits. */
INLINE long open_grid(int seed) {
    enum { K = 120 };
    static double Q[3600], decay[K], live[STEPS];
    static int who[STEPS], last[3600];
    Rng g = seeded(seed);
    memset(Q, 0, sizeof Q); memset(last, -1, sizeof last);
    for (int k = 0; k < K; k++) decay[k] = pow(.891, k);
    int s = 0, a = pick(Q, 4, &g), first = 0;
    for (int t = 0; t < STEPS; t++) {
        int i = 4 * s + a;
        s = nxt[i]; a = pick(Q + 4 * s, 4, &g);
        double d = .1 * (rew[i] + .99 * Q[4 * s + a] - Q[i]);
        if (last[i] >= 0) live[last[i]] = 0;
        last[i] = t; who[t] = i; live[t] = 1;
        int m = t - first + 1 < K ? t - first + 1 : K;
        for (int k = 0; k < m; k++) Q[who[t - k]] += d * decay[k] * live[t - k];
        if (s == 899) {
            first = t + 1; s = 0; a = pick(Q, 4, &g); check++;
        }
    }
    return STEPS;
}
INLINE void features(V *f, double x, double v) {
    x = (x + 1.2) * (19 / 1.8); v = (v + .07) * (19 / .14);
    V ex[5], ev[5];
    double *px = (double *)ex, *pv = (double *)ev;
    for (int i = 0; i < 20; i++) { px[i] = exp(-.5 * (x - i) * (x - i)); pv[i] = exp(-.5 * (v - i) * (v - i)); }
    for (int i = 0; i < 20; i++) for (int j = 0; j < 5; j++) f[5 * i + j] = px[i] * ev[j];
}
INLINE double dot(const V *restrict a, const V *restrict b) {
    V s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0};
    for (int i = 0; i < 100; i += 4) { s0 += a[i] * b[i]; s1 += a[i + 1] * b[i + 1]; s2 += a[i + 2] * b[i + 2]; s3 += a[i + 3] * b[i + 3]; }
    s0 += s1 + (s2 + s3);
    return s0[0] + s0[1] + (s0[2] + s0[3]);
}
INLINE double start(Rng *g) { return -.6 + .2 * (draw(g) >> 11) * 0x1p-53; }
INLINE long car(int seed, int traces) {
    static V W[300], E[300], F[200];
    V *f = F, *f2 = F + 100;
    Rng g = seeded(seed);
    memset(W, 0, sizeof W); memset(E, 0, sizeof E);
    double x = start(&g), v = 0, q[3] = {0};
    features(f, x, v);
    int a = pick(q, 3, &g);
    for (int t = 0; t < STEPS; t++) {
        v += (a - 1) * .001 - .0025 * cos(3 * x);
        v = v > .07 ? .07 : v < -.07 ? -.07 : v;
        x += v;
        if (x <= -1.2) x = -1.2, v = 0;
        int done = x >= .5;
        if (done) x = start(&g), v = 0, check++;
        features(f2, x, v);
        for (int b = 0; b < 3; b++) q[b] = dot(W + 100 * b, f2);
        int a2 = pick(q, 3, &g);
        double d = (traces ? .02 : .1) * (-1 + (done ? 0 : q[a2]) - dot(W + 100 * a, f)), keep = done ? 0 : .9;
        if (traces) {
            for (int i = 0; i < 100; i++) E[100 * a + i] += f[i];
            for (int i = 0; i < 300; i++) { W[i] += d * E[i]; E[i] *= keep; }
        } else for (int i = 0; i < 100; i++) W[100 * a + i] += d * f[i];
        V *swap = f; f = f2; f2 = swap; a = a2;
    }
    return STEPS;
}
static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}
int main(int argc, char **argv) {
    if (argc != 2 || strlen(argv[1]) < 2) return 2;
    int id = argv[1][1] - '0', runs = 0;
    long steps = 0;
    if (id == 2) grid(30, 30, 0); else grid(4, 12, 1);
    double begun = now();
    do {
        runs++;
        steps += id == 1 || (id == 4 && runs > 100) ? cliff(runs, 0) : id == 4 ? cliff(runs, 1)
               : id == 2 ? open_grid(runs) : car(runs, argv[1][2] == 'L');
    } while (id == 4 ? runs < 200 : now() - begun < 0.5);
    double seconds = now() - begun;
    fprintf(stderr, "%g\n", check / runs); /* so that no work can be optimised away */
    printf("%g\n", id == 4 ? seconds : steps / seconds);
}
