#include "crucible.h"
#include "sentencepiece_processor.h"
#include <algorithm>
#include <cstdint>
#include <random>

namespace sentencepiece::random {
std::mt19937 *GetRandomGenerator();
}

namespace crucible_entry {

using sentencepiece::SentencePieceProcessor;

// Whitespace in each position, characters of one to four bytes, and a byte that is no character.
constexpr char FIXED_TEXT[] = " ab  lo\t1. e\xcc\x81\xe4\xb8\xad\xef\xbc\xa1\xf0\x9f\x98\x80\xff ";
constexpr int PIECES_USED = 8;
constexpr size_t MAX_PIECE_LEN = 256;

bool worked(const sentencepiece::util::Status &status) {
    if (!status.ok()) crucible_message(status.error_message());
    return status.ok();
}

// The special pieces come first in a model, and those that a mutation added come last.
std::vector<int> first_and_last_ids(int count) {
    std::vector<int> ids;
    for (int id = 0; id < std::min(count, PIECES_USED / 2); id++) ids.push_back(id);
    for (int id = std::max<int>(ids.size(), count - PIECES_USED); id < count; id++) ids.push_back(id);
    return ids;
}

// Only some types of model offer these, and the others say so.
void encode_in_other_ways(const SentencePieceProcessor &processor, const std::string &text) {
    std::vector<int> ids;
    std::vector<std::vector<int>> best;
    float entropy;
    sentencepiece::random::GetRandomGenerator()->seed(1);
    processor.NBestEncode(text, 2, &best).IgnoreError();
    processor.SampleEncode(text, -1, 0.3f, &ids).IgnoreError();
    processor.CalculateEntropy(text, 0.3f, &entropy).IgnoreError();
}

} // namespace crucible_entry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    using namespace crucible_entry;
    sentencepiece::SetMinLogLevel(3);
    SentencePieceProcessor processor;
    if (!worked(processor.LoadFromSerializedProto({reinterpret_cast<const char *>(data), size}))) return 0;
    crucible_accept();

    std::vector<int> ids = first_and_last_ids(processor.GetPieceSize());
    std::string own_text, text;
    for (int id : ids) own_text += processor.IdToPiece(id).substr(0, MAX_PIECE_LEN);
    if (worked(processor.Decode(ids, &text))) crucible_accept();
    encode_in_other_ways(processor, own_text);

    // Each option needs its piece, and is refused without it.
    processor.SetEncodeExtraOptions("bos:eos").IgnoreError();
    if (!worked(processor.Normalize(FIXED_TEXT, &text))) return 0;
    if (!worked(processor.Encode(own_text + FIXED_TEXT, &ids))) return 0;
    crucible_accept();
    if (worked(processor.Decode(ids, &text))) crucible_accept();
    return 0;
}
