#include "base/random.h"

#include <math.h>

double random_normal(uint64_t key, uint64_t index) {
    uint64_t pair = random_key(key, index);
    return sqrt(-2 * log1p(-random_uniform(pair, 0))) * cos(2 * M_PI * random_uniform(pair, 1));
}

void random_shuffle(uint64_t key, int32_t *items, int count) {
    for (int i = count - 1; i > 0; i--) {
        int other = random_below(key, (uint64_t)i, i + 1);
        int32_t item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}
