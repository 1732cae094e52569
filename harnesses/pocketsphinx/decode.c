#include "setup.h"

enum { SAMPLES = 1600 };

static logmath_t *logarithms;
static ps_decoder_t *decoder;
static int16 sound[SAMPLES];

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    logarithms = crucible_set_up();
    ps_config_t *config = ps_config_init(NULL);
    ps_config_set_str(config, "hmm", ACOUSTIC_MODEL);
    ps_config_set_str(config, "loglevel", "ERROR");
    decoder = ps_init(config);
    ps_config_free(config);
    if (!decoder) abort();
    ps_add_word(decoder, "go", "G OW", 0);
    ps_add_word(decoder, "left", "L EH F T", 0);
    for (int at = 0; at < SAMPLES; at++) sound[at] = at * at % 4001 - 2000;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (ps_add_lm_file(decoder, "input", crucible_model_file(data, size)) != 0) return 0;
    crucible_accept();
    if (ps_activate_search(decoder, "input") == 0 && ps_start_stream(decoder) == 0 && ps_start_utt(decoder) == 0) {
        ps_process_raw(decoder, sound, SAMPLES, /*no_search*/ 0, /*full_utterance*/ 1);
        if (ps_end_utt(decoder) == 0) crucible_accept();
        ps_get_hyp(decoder, NULL);
    }
    ps_remove_search(decoder, "input");
    return 0;
}
