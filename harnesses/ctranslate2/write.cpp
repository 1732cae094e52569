// Writes one-layer decoders in version 6 of `model.bin`, and the files that lie beside it.
// CTranslate2's own writer is in Python, and needs its wheel.
#include <cstdint>
#include <fstream>
#include <string>
#include <sys/stat.h>
#include <vector>

constexpr uint32_t WIDTH = 4, WORDS = 4;
enum Type : uint8_t { FLOAT32, INT8, INT16, INT32 };

template <typename T> std::string bytes(T value) { return {reinterpret_cast<char *>(&value), sizeof value}; }

std::string text(const std::string &value) { return bytes<uint16_t>(value.size() + 1) + value + '\0'; }

class Decoder {
  public:
    explicit Decoder(bool quantized) : quantized(quantized) {
        add<int16_t>("num_heads", {}, INT16, 2);
        add<int8_t>("pre_norm", {}, INT8, 1);
        add<int8_t>("activation", {}, INT8, 1);
        matrix("embeddings", WORDS, WIDTH);
        norm("layer_norm");
        norm("layer_0/self_attention/layer_norm");
        matrix("layer_0/self_attention/linear_0", 3 * WIDTH, WIDTH);
        matrix("layer_0/self_attention/linear_1", WIDTH, WIDTH);
        norm("layer_0/ffn/layer_norm");
        matrix("layer_0/ffn/linear_0", WIDTH, WIDTH);
        matrix("layer_0/ffn/linear_1", WIDTH, WIDTH);
    }

    template <typename T> Decoder &add(const std::string &name, std::vector<uint32_t> shape, Type type, T value) {
        uint32_t elements = 1;
        variables += text("decoder/" + name) + bytes<uint8_t>(shape.size());
        for (uint32_t dimension : shape) variables += bytes(dimension), elements *= dimension;
        variables += bytes(type) + bytes<uint32_t>(elements * sizeof value);
        while (elements--) variables += bytes(value);
        count++;
        return *this;
    }

    void save(const char *path) const {
        constexpr uint32_t VERSION = 6, REVISION = 8, ALIASES = 1;
        std::ofstream(path) << bytes(VERSION) << text("TransformerDecoderSpec") << bytes(REVISION) << bytes(count)
                            << variables << bytes(ALIASES) << text("decoder/projection/weight")
                            << text("decoder/embeddings/weight");
    }

  private:
    const bool quantized;
    std::string variables;
    uint32_t count = 0;

    void norm(const std::string &name) {
        add(name + "/gamma", {WIDTH}, FLOAT32, 1.0f).add(name + "/beta", {WIDTH}, FLOAT32, 0.5f);
    }

    void matrix(const std::string &name, uint32_t rows, uint32_t columns) {
        if (quantized) add(name + "/weight_scale", {rows}, FLOAT32, 64.0f);
        if (quantized) add<int8_t>(name + "/weight", {rows, columns}, INT8, 32);
        else add(name + "/weight", {rows, columns}, FLOAT32, 0.5f);
    }
};

int main() {
    mkdir("seeds", 0777);
    Decoder(false).add("position_encodings/encodings", {8, WIDTH}, FLOAT32, 0.25f).save("seeds/learned.bin");
    Decoder(false).add<int32_t>("layer_0/self_attention/rotary_dim", {}, INT32, 2).save("seeds/rotary.bin");
    Decoder(true).add<int8_t>("alibi", {}, INT8, 1).save("seeds/int8-alibi.bin");

    mkdir("companions", 0777);
    std::ofstream("companions/config.json") << R"({"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"})";
    std::ofstream("companions/vocabulary.json") << R"(["<unk>", "<s>", "</s>", "a"])";
}
