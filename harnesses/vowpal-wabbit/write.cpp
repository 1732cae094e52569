// Has Vowpal Wabbit train and save a small model with each of several reductions.
#include "workspace.h"

void train(const std::string &name, std::vector<std::string> options, const std::string &label) {
    options.push_back("--bit_precision=8");
    const auto all = crucible_entry::workspace(options);
    crucible_entry::with_example(*all, label, [&](auto &example) { all->learn(example); });
    VW::save_predictor(*all, name + ".vw");
}

int main() {
    train("linear", {}, "1");
    train("weights-only", {"--predict_only_model", "--quadratic=ab"}, "1");
    train("ftrl", {"--ftrl"}, "1");
    train("network", {"--nn=2"}, "1");
    train("multiclass", {"--oaa=3"}, "2");
    train("tree", {"--recall_tree=4"}, "2");
    train("bandit", {"--cb_explore_adf"}, "0:1:0.5");
}
