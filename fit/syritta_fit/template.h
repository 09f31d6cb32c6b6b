/* A polynomial model, written by `syritta export`. Export again instead of editing. C99 or C++.
 *
 *     ${name}_state state;
 *     ${name}_reset(&state);
 *     ${name}_observe(&state, inputs, measured);   optional: ${NAME}_MAX_LAG initial samples
 *     ${name}_step(&state, inputs, outputs);       once a sample
 *     ${name}_correct(&state, measured);           optional: makes the next step a one-step prediction
 */
#ifndef ${NAME}_SYRITTA_H
#define ${NAME}_SYRITTA_H

#include <float.h>

#define ${NAME}_VERSION ${version}
#define ${NAME}_SAMPLE_PERIOD ${period} /* seconds; 0 if not known */
#define ${NAME}_INPUTS ${inputs}
#define ${NAME}_OUTPUTS ${outputs}
#define ${NAME}_SIGNALS ${signals} /* the inputs, the outputs, then each output's noise */
#define ${NAME}_TERMS ${terms}
#define ${NAME}_MAX_LAG ${max_lag}

$arrays

typedef struct {
    double history[${NAME}_MAX_LAG + 1][${NAME}_SIGNALS]; /* by lag; each signal less its centre */
    int started;
} ${name}_state;

static inline void ${name}_reset(${name}_state *state)
{
    state->started = 0;
}

/* The first sample takes the inputs as always having been so, and the outputs as at their centres. */
static inline void ${name}_push(${name}_state *state, const double *inputs)
{
    int lag, i;
    for (lag = ${NAME}_MAX_LAG; lag >= 0; lag--) {
        for (i = 0; i < ${NAME}_SIGNALS; i++) {
            if (lag > 0 && state->started)
                state->history[lag][i] = state->history[lag - 1][i];
            else
                state->history[lag][i] = i < ${NAME}_INPUTS ? inputs[i] - ${name}_centres[i] : 0.0;
        }
    }
    state->started = 1;
}

/* Takes the next inputs and gives the outputs. Later steps build on these outputs: a free run. */
static inline void ${name}_step(${name}_state *state, const double *inputs, double *outputs)
{
    long term, factor;
    int i;
    ${name}_push(state, inputs);
    for (i = 0; i < ${NAME}_OUTPUTS; i++) {
        const double centre = ${name}_centres[${NAME}_INPUTS + i];
        double total = 0.0;
        for (term = ${name}_first_term[i]; term < ${name}_first_term[i + 1]; term++) {
            double product = ${name}_coefficients[term];
            for (factor = ${name}_first_factor[term]; factor < ${name}_first_factor[term + 1]; factor++)
                product *= state->history[${name}_factor_lags[factor]][${name}_factor_signals[factor]];
            total += product;
        }
        if (${name}_ceilings[i] < DBL_MAX && total > ${name}_ceilings[i] - centre)
            total = ${name}_ceilings[i] - centre;
        if (${name}_floors[i] > -DBL_MAX && total < ${name}_floors[i] - centre)
            total = ${name}_floors[i] - centre;
        state->history[0][${NAME}_INPUTS + i] = total;
        outputs[i] = total + centre;
    }
}

/* Replaces the last step's outputs with measured ones, and keeps the differences for the noise terms. */
static inline void ${name}_correct(${name}_state *state, const double *measured)
{
    int i;
    for (i = ${NAME}_INPUTS; i < ${NAME}_INPUTS + ${NAME}_OUTPUTS; i++) {
        const double value = measured[i - ${NAME}_INPUTS] - ${name}_centres[i];
        state->history[0][i + ${NAME}_OUTPUTS] = value - state->history[0][i];
        state->history[0][i] = value;
    }
}

/* Takes a measured sample in place of a step, as an initial value. */
static inline void ${name}_observe(${name}_state *state, const double *inputs, const double *measured)
{
    int i;
    ${name}_push(state, inputs);
    for (i = ${NAME}_INPUTS; i < ${NAME}_INPUTS + ${NAME}_OUTPUTS; i++)
        state->history[0][i] = measured[i - ${NAME}_INPUTS] - ${name}_centres[i];
}

#endif
