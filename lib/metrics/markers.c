#include "metrics/markers.h"

#include "metrics/ranking.h"

#include <math.h>

MarkerScores readings_score(const Reading *readings, int count, double aim, const int32_t *weight) {
    double total = 0, errors = 0, precisions = 0, weighted_errors = 0, covered = 0;
    for (const Reading *reading = readings; reading < readings + count; reading++) {
        double times = weight[reading->subject], error = fabs(reading->value - reading->observed);
        double width = reading->high - reading->low, precision = share(times, width);
        bool inside = reading->low <= reading->observed && reading->observed <= reading->high;
        total += times;
        errors += times * error;
        precisions += precision;
        weighted_errors += precision * error;
        covered += isnan(width) ? NAN : times * inside;
    }
    double coverage = share(covered, total);
    return (MarkerScores){share(errors, total), share(weighted_errors, precisions), fabs(coverage - aim), coverage};
}
