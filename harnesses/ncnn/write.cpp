// Writes the files that lie beside an input, and weights in each of ncnn's encodings. The package
// has no writer.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

void write(const std::filesystem::path &file, const std::string &contents) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << contents;
}

template <typename T> std::string repeated(T value, size_t count = 1) {
    std::string bytes;
    while (count--) bytes.append(reinterpret_cast<char *>(&value), sizeof value);
    return bytes;
}

int main() {
    // Zeros are untagged floats, so they serve any small network.
    write("zeros/model.bin", std::string(16 << 10, 0));

    write("network/model.param", "7767517\n4 4\n"
                                 "Input image 0 1 image 0=2 1=2 2=2\n"
                                 "Convolution conv 1 1 image features 0=2 1=1 5=1 6=4\n"
                                 "InnerProduct dense 1 1 features scores 0=2 1=1 2=16 8=1\n"
                                 "Softmax softmax 1 1 scores classes 0=0 1=1\n");
    constexpr uint32_t FLOAT32 = 0, FLOAT16 = 0x01306B47, BFLOAT16 = 0x01348B83, INT8 = 0x000D4B38, TABLE = 1;
    const std::string bias = repeated(0.5f, 2), scales = repeated(64.0f, 2 + 1);
    const std::string rest = bias + repeated(INT8) + repeated<int8_t>(32, 16) + bias + scales;
    write("weights/float32.bin", repeated(FLOAT32) + repeated(0.5f, 4) + rest);
    write("weights/float16.bin", repeated(FLOAT16) + repeated<uint16_t>(0x3800, 4) + rest);
    write("weights/bfloat16.bin", repeated(BFLOAT16) + repeated<uint16_t>(0x3F00, 4) + rest);
    write("weights/table.bin", repeated(TABLE) + repeated(0.5f, 256) + repeated<uint8_t>(7, 4) + rest);
}
