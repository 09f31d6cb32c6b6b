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

#include <float.h>

#define DEFAULT_MODEL_VERSION 1
#define DEFAULT_MODEL_SAMPLE_PERIOD 0.3 /* seconds; 0 if not known */
#define DEFAULT_MODEL_INPUTS 6
#define DEFAULT_MODEL_OUTPUTS 2
#define DEFAULT_MODEL_SIGNALS 10 /* the inputs, the outputs, then each output's noise */
#define DEFAULT_MODEL_TERMS 26
#define DEFAULT_MODEL_MAX_LAG 0

/* Of each signal, in UTF-8 */
static const char *const default_model_names[] = {
    "offset",
    "heading",
    "side_speed",
    "side_acceleration",
    "line_rate",
    "own_turn_rate",
    "speed",
    "turn_rate",
    "",
    "",
};
/* Of each input and output */
static const char *const default_model_units[] = {
    "m",
    "rad",
    "m/s",
    "m/s^2",
    "rad/s",
    "rad/s",
    "m/s",
    "rad/s",
};
/* The least value of each input in training */
static const double default_model_low[] = {
    -0.3910682564292859, -1.909790945570126, -0.28312873771843594, -0.029695042150001252,
    -0.13549262686446373, -1.9198621771937625
};
/* The greatest value of each input in training */
static const double default_model_high[] = {
    0.3910682564292859, 1.909790945570126, 0.28312873771843594, 0.029695042150001252,
    0.13549262686446373, 1.9198621771937625
};
/* Taken from each signal before it is used */
static const double default_model_centres[] = {
    0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
};
/* The least that each output can be */
static const double default_model_floors[] = {
    -DBL_MAX, -DBL_MAX
};
/* The most that each output can be */
static const double default_model_ceilings[] = {
    DBL_MAX, DBL_MAX
};
/* Of each term */
static const double default_model_coefficients[] = {
    0.35264885768729426, /* speed: 1 */
    -0.7864049942515204, /* speed: heading^2 */
    4.773342341717337, /* speed: heading side_speed */
    -5.869946091218651, /* speed: side_speed^2 */
    -6.725413191834106, /* speed: offset heading */
    23.384466271029154, /* speed: offset side_speed */
    -3.1314661129116135, /* speed: heading line_rate */
    18.765596237955187, /* speed: line_rate^2 */
    1.6666366277573204, /* speed: offset own_turn_rate */
    0.08869592945416539, /* speed: own_turn_rate^2 */
    -0.1262207553178752, /* turn_rate: own_turn_rate */
    0.9303643341122025, /* turn_rate: heading^3 */
    -1.8090137602997216, /* turn_rate: heading^2 side_speed */
    -38.84687718614339, /* turn_rate: offset heading side_speed */
    -0.2856501739243828, /* turn_rate: own_turn_rate^3 */
    -3.612783748206923, /* turn_rate: heading */
    10.418341707342655, /* turn_rate: side_speed */
    27.06495671885975, /* turn_rate: offset^2 heading */
    -17.93864731239109, /* turn_rate: offset */
    2.1014242982995612, /* turn_rate: line_rate */
    3.213252545582336, /* turn_rate: side_acceleration */
    0.1199341707165821, /* turn_rate: heading^2 own_turn_rate */
    13.94810381226161, /* turn_rate: offset heading^2 */
    89.71994727968324, /* turn_rate: offset^3 */
    1.8393682167584355, /* turn_rate: line_rate own_turn_rate^2 */
    1.202974114602721, /* turn_rate: heading^2 line_rate */
};
/* Error reduction ratios; -1 if not known */
static const double default_model_err[] = {
    0.9675501128808145, 0.0016891531558261427, 0.014629703175439254, 0.00864220901600783,
    0.00037183802643198864, 0.0008697743129110005, 0.0002690789562470017, 0.0026279521820818455,
    1.3863405787136915e-05, 0.0033363148884532974, 0.09441886256354139, 0.14924681225319988,
    0.27299145047111883, 0.106248858555946, 0.02937116444283304, 0.08839825218630885,
    0.19142718605490164, 0.011039007691930109, 0.032174195610159634, 0.018419783031783342,
    0.0007400062851145433, 0.00019926105962095368, 0.0034825218117251785, 0.00011679108014131821,
    0.0016326322003677447, 9.321470130747431e-05
};
/* Of each output, and one past the last */
static const long default_model_first_term[] = {
    0, 10, 26
};
/* Of each term, and one past the last */
static const long default_model_first_factor[] = {
    0, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 19, 22, 25, 28, 31, 32, 33, 36, 37, 38, 39, 42, 45, 48, 51, 54
};
/* The signal of each factor */
static const short default_model_factor_signals[] = {
    1, 1, 1, 2, 2, 2, 0, 1, 0, 2, 1, 4, 4, 4, 0, 5, 5, 5, 5, 1, 1, 1, 1, 1, 2, 0, 1, 2, 5, 5, 5, 1, 2,
    0, 0, 1, 0, 4, 3, 1, 1, 5, 0, 1, 1, 0, 0, 0, 4, 5, 5, 1, 1, 4
};
/* The lag of each factor */
static const short default_model_factor_lags[] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
};
/* JSON in pieces, then a null pointer */
static const char *const default_model_notes[] = {
    "{\"method\": \"closed loop\", \"teacher\": \"feedback\", \"scenarios\": [\"paper\", \"wide\", ",
    "\"wide\", \"infinity\"]}",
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
        const double centre = default_model_centres[DEFAULT_MODEL_INPUTS + i];
        double total = 0.0;
        for (term = default_model_first_term[i]; term < default_model_first_term[i + 1]; term++) {
            double product = default_model_coefficients[term];
            for (factor = default_model_first_factor[term]; factor < default_model_first_factor[term + 1]; factor++)
                product *= state->history[default_model_factor_lags[factor]][default_model_factor_signals[factor]];
            total += product;
        }
        if (default_model_ceilings[i] < DBL_MAX && total > default_model_ceilings[i] - centre)
            total = default_model_ceilings[i] - centre;
        if (default_model_floors[i] > -DBL_MAX && total < default_model_floors[i] - centre)
            total = default_model_floors[i] - centre;
        state->history[0][DEFAULT_MODEL_INPUTS + i] = total;
        outputs[i] = total + centre;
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
