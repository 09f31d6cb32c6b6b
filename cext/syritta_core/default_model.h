/* A polynomial model, written by `syritta export`. Export again instead of editing. C99 or C++.
 *
 *     default_model_state state;
 *     default_model_reset(&state);
 *     default_model_observe(&state, inputs, measured);   optional: DEFAULT_MODEL_MAX_LAG initial samples
 *     default_model_step(&state, inputs, outputs);       once a sample
 *     default_model_correct(&state, measured);           optional: makes the next step a one-step prediction
 */
#ifndef DEFAULT_MODEL_SYRITTA_H
#define DEFAULT_MODEL_SYRITTA_H

#define DEFAULT_MODEL_VERSION 1
#define DEFAULT_MODEL_SAMPLE_PERIOD 0.3 /* seconds; 0 if not known */
#define DEFAULT_MODEL_INPUTS 2
#define DEFAULT_MODEL_OUTPUTS 2
#define DEFAULT_MODEL_SIGNALS 6 /* the inputs, the outputs, then each output's noise */
#define DEFAULT_MODEL_TERMS 14
#define DEFAULT_MODEL_MAX_LAG 0

/* Of each signal, in UTF-8 */
static const char *const default_model_names[] = {
    "range_ratio",
    "bearing_change",
    "speed",
    "turn_rate",
    "",
    "",
};
/* Of each input and output */
static const char *const default_model_units[] = {
    "",
    "rad",
    "m/s",
    "rad/s",
};
/* The least value of each input in training */
static const double default_model_low[] = {
    0.0, -1.57
};
/* The greatest value of each input in training */
static const double default_model_high[] = {
    1.0, 1.57
};
/* Taken from each signal before it is used */
static const double default_model_centres[] = {
    0.0, 0.0, 0.0, 0.0, 0.0, 0.0
};
/* Of each term */
static const double default_model_coefficients[] = {
    0.393, /* speed: 1 */
    -0.19, /* speed: bearing_change */
    -0.007, /* speed: range_ratio */
    -0.108, /* speed: bearing_change^2 */
    -0.274, /* speed: range_ratio^2 */
    0.331, /* speed: range_ratio bearing_change */
    0.486, /* turn_rate: 1 */
    -0.148, /* turn_rate: bearing_change */
    -2.825, /* turn_rate: range_ratio */
    4.941, /* turn_rate: range_ratio^2 */
    -2.837, /* turn_rate: range_ratio^3 */
    2.808, /* turn_rate: range_ratio bearing_change */
    -2.877, /* turn_rate: range_ratio^2 bearing_change */
    0.117, /* turn_rate: range_ratio bearing_change^2 */
};
/* Error reduction ratios; -1 if not known */
static const double default_model_err[] = {
    -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1
};
/* Of each output, and one past the last */
static const long default_model_first_term[] = {
    0, 6, 14
};
/* Of each term, and one past the last */
static const long default_model_first_factor[] = {
    0, 0, 1, 2, 4, 6, 8, 8, 9, 10, 12, 15, 17, 20, 23
};
/* The signal of each factor */
static const short default_model_factor_signals[] = {
    1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 1
};
/* The lag of each factor */
static const short default_model_factor_lags[] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
};
/* JSON in pieces, then a null pointer */
static const char *const default_model_notes[] = {
    "{\"source\": \"Ra\134u00f1\134u00f3 and Iglesias, eq. 14 and 15\"}",
    0
};

typedef struct {
    double history[DEFAULT_MODEL_MAX_LAG + 1][DEFAULT_MODEL_SIGNALS]; /* by lag; each signal less its centre */
    int started;
} default_model_state;

static inline void default_model_reset(default_model_state *state)
{
    state->started = 0;
}

/* The first sample takes the inputs as always having been so, and the outputs as at their centres. */
static inline void default_model_push(default_model_state *state, const double *inputs)
{
    int lag, i;
    for (lag = DEFAULT_MODEL_MAX_LAG; lag >= 0; lag--) {
        for (i = 0; i < DEFAULT_MODEL_SIGNALS; i++) {
            if (lag > 0 && state->started)
                state->history[lag][i] = state->history[lag - 1][i];
            else
                state->history[lag][i] = i < DEFAULT_MODEL_INPUTS ? inputs[i] - default_model_centres[i] : 0.0;
        }
    }
    state->started = 1;
}

/* Takes the next inputs and gives the outputs. Later steps build on these outputs: a free run. */
static inline void default_model_step(default_model_state *state, const double *inputs, double *outputs)
{
    long term, factor;
    int i;
    default_model_push(state, inputs);
    for (i = 0; i < DEFAULT_MODEL_OUTPUTS; i++) {
        double total = 0.0;
        for (term = default_model_first_term[i]; term < default_model_first_term[i + 1]; term++) {
            double product = default_model_coefficients[term];
            for (factor = default_model_first_factor[term]; factor < default_model_first_factor[term + 1]; factor++)
                product *= state->history[default_model_factor_lags[factor]][default_model_factor_signals[factor]];
            total += product;
        }
        state->history[0][DEFAULT_MODEL_INPUTS + i] = total;
        outputs[i] = total + default_model_centres[DEFAULT_MODEL_INPUTS + i];
    }
}

/* Replaces the last step's outputs with measured ones, and keeps the differences for the noise terms. */
static inline void default_model_correct(default_model_state *state, const double *measured)
{
    int i;
    for (i = DEFAULT_MODEL_INPUTS; i < DEFAULT_MODEL_INPUTS + DEFAULT_MODEL_OUTPUTS; i++) {
        const double value = measured[i - DEFAULT_MODEL_INPUTS] - default_model_centres[i];
        state->history[0][i + DEFAULT_MODEL_OUTPUTS] = value - state->history[0][i];
        state->history[0][i] = value;
    }
}

/* Takes a measured sample in place of a step, as an initial value. */
static inline void default_model_observe(default_model_state *state, const double *inputs, const double *measured)
{
    int i;
    default_model_push(state, inputs);
    for (i = DEFAULT_MODEL_INPUTS; i < DEFAULT_MODEL_INPUTS + DEFAULT_MODEL_OUTPUTS; i++)
        state->history[0][i] = measured[i - DEFAULT_MODEL_INPUTS] - default_model_centres[i];
}

#endif
