// Writes a language model and a grammar as text, and has pocketsphinx convert each to its other form.
#include <pocketsphinx.h>
#include <sys/stat.h>

static const char TRIGRAMS[] = "\\data\\\nngram 1=4\nngram 2=3\nngram 3=2\n\n"
                               "\\1-grams:\n-0.6 </s> -0.3\n-0.6 <s> -0.3\n-0.6 go -0.2\n-0.6 left -0.2\n\n"
                               "\\2-grams:\n-0.3 <s> go -0.1\n-0.3 go left -0.1\n-0.3 left </s> -0.1\n\n"
                               "\\3-grams:\n-0.2 <s> go left\n-0.2 go left </s>\n\n\\end\\\n";

static const char COMMANDS[] = "#JSGF V1.0;\ngrammar commands;\n"
                               "public <command> = [please] go <side>+ {move} | (stop now*);\n"
                               "<side> = /3/ left | /1/ right | /1/ <NULL>;\n";

static const char *write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) abort();
    return path;
}

int main(void) {
    logmath_t *logarithms = logmath_init(1.0001, 0, 1);
    mkdir("language", 0777);
    mkdir("grammars", 0777);
    ngram_model_t *model = ngram_model_read(NULL, write_text("language/trigrams.arpa", TRIGRAMS), NGRAM_ARPA, logarithms);
    fsg_model_t *grammar = jsgf_read_file(write_text("grammars/commands.gram", COMMANDS), logarithms, 1.0f);
    if (!model || !grammar) return 1;
    fsg_model_writefile(grammar, "grammars/commands.fsg");
    return ngram_model_write(model, "language/trigrams.bin", NGRAM_BIN) != 0;
}
