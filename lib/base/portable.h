// For headers that are valid both as C and as CUDA.
#pragma once

#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#else
#define PORTABLE static inline
#endif

PORTABLE int min_int(int a, int b) {
    return a < b ? a : b;
}

PORTABLE int max_int(int a, int b) {
    return a > b ? a : b;
}

PORTABLE int divide_up(int value, int divisor) {
    return (value + divisor - 1) / divisor;
}
