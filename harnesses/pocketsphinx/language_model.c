#include "setup.h"

enum { WORDS_SCORED = 6 };

static logmath_t *logarithms;

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    logarithms = crucible_set_up();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ngram_model_t *model = ngram_model_read(NULL, crucible_model_file(data, size), NGRAM_AUTO, logarithms);
    if (!model) return 0;
    crucible_accept();

    const uint32 known = ngram_model_get_counts(model)[0];
    const int32 words = known < WORDS_SCORED ? known : WORDS_SCORED;
    int32 used;
    for (int32 triple = 0; triple < words * words * words; triple++)
        ngram_tg_score(model, triple % words, triple / words % words, triple / words / words, &used);
    ngram_model_free(model);
    return 0;
}
