#include "jinja/caps.h"
#include "jinja/parser.h"
#include "json.h"
#include "llama.h"
#include "messages.h"

namespace crucible_entry {

// The generated templates expect these names, and four messages with a tool call in the third.
const common_json VARIABLES = common_json::parse(R"({
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": " Rain in Köln?\n"},
        {"role": "assistant", "content": "", "reasoning_content": "Look it up.", "tool_calls": [
            {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": {"days": 2, "at": 0.5}}}]},
        {"role": "tool", "tool_call_id": "c1", "name": null, "content": "No."}],
    "tools": [{"type": "function", "function": {"name": "weather", "description": "A forecast",
        "parameters": {"type": "object", "properties": {"days": {"type": "integer"}}, "required": ["days"]}}}],
    "bos_token": "<s>", "eos_token": "</s>", "add_generation_prompt": true, "enable_thinking": false})");

// The C interface renders nothing. It guesses which of its own templates is meant.
void apply_built_in(const std::string &source) {
    const llama_chat_message chat[] = {{"system", "Be brief."}, {"user", " Rain? "}, {"assistant", "No."}};
    char prompt[256];
    llama_chat_apply_template(source.c_str(), chat, std::size(chat), /*add_ass=*/true, prompt, sizeof prompt);
}

void render(const jinja::program &program, const std::string &source) {
    jinja::context context(source);
    context.current_time = 0;
    jinja::global_from_json(context, VARIABLES, /*mark_input=*/true);
    jinja::render_string_parts(jinja::runtime::gather_string_parts(jinja::runtime(context).execute(program)));
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
    llama_log_set(crucible_entry::forward_errors, nullptr);
    ggml_set_abort_callback(crucible_entry::forward_assertion);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    // An empty template means none.
    if (size == 0) return 0;
    std::string source(data, data + size);
    apply_built_in(source);
    try {
        jinja::program program = jinja::parse_from_tokens(jinja::lexer().tokenize(source));
        crucible_accept();
        render(program, source);
        crucible_accept();
        // Probing what a template supports renders it several times more.
        if (crucible_replaying() || size % 8 == 0) jinja::caps_get(program);
    } catch (const std::exception &error) {
        crucible_message(error.what());
    }
    return 0;
}
