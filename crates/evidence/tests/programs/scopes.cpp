// An abort below the kinds of function that compilers describe most differently.

#include <cstdlib>
#include <functional>

static volatile int sink = 1;

namespace model {
namespace {

template <typename T> struct Reader {
    explicit Reader(T limit) { sink = *this < limit; }

    bool operator<(T limit) const {
        const auto check = [&](auto value) {
            if (value == limit) abort();
        };
        check(T(sink));
        return sink;
    }
};

} // namespace

static void load() {
    const std::function<void()> read = [] { Reader<long>{sink}; };
    read();
    sink = 2;
}

} // namespace model

int main() { model::load(); }
