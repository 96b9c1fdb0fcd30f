// Python's view of the distance kernel and the paper's learners.
#include <pybind11/stl.h>

#include "batch_boost.hpp"
#include "bindings/arrays.hpp"
#include "online_boost.hpp"

namespace mil {
namespace {

using namespace py::literals;

const std::vector<std::string> kSetNames{"portable", "avx2", "avx512"};

std::vector<std::string> instruction_sets() {
  return {kSetNames.begin(), kSetNames.begin() + static_cast<int>(best_instruction_set()) + 1};
}

void use_instruction_set(const std::string& name) {
  const auto names = instruction_sets();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw py::value_error("this processor has no instruction set named " + name);
  instruction_set() = static_cast<InstructionSet>(found - names.begin());
}

FloatArray all_pairs(const FloatArray& centre_array, const FloatArray& bag_array) {
  const Rows centres = checked_rows(centre_array, "centres"),
             bag = checked_rows(bag_array, "the bag", centres.length);
  in_range("centres times instances", centres.count * bag.count, 0, kMaxValues);
  FloatArray result({centres.count, bag.count});
  float* const out = result.mutable_data();
  {
    const py::gil_scoped_release released;
    squared_distances(centres, bag, out);
  }
  return result;
}

py::tuple nearest_instances(const FloatArray& centre_array, const FloatArray& bag_array) {
  const Rows centres = checked_rows(centre_array, "centres"),
             bag = checked_rows(bag_array, "the bag", centres.length);
  std::vector<float> distances(centres.count);
  std::vector<std::int32_t> indices(centres.count);
  {
    const py::gil_scoped_release released;
    nearest(centres, bag, distances.data(), indices.data());
  }
  return py::make_tuple(to_numpy(distances), to_numpy(indices));
}

py::tuple to_tuple(const StrongClassifier& strong, size_t length) {
  return py::make_tuple(to_numpy(strong.centres, length), to_numpy(strong.radii), to_numpy(strong.alphas));
}

struct SharedOnlineBoost : Shared<OnlineBoost> {
  SharedOnlineBoost(long long length, long long selectors, long long balls, long long history,
                    long long cache, std::uint64_t seed, double prior)
      : Shared({length, selectors, balls, history, cache}, seed, prior) {}

  bool update(const FloatArray& array, bool positive) {
    const Rows bag = checked_rows(array, "the bag", sizes_.length);
    return exclusively([&] { return boost_.update(bag, positive); });
  }

  py::tuple strong() {
    return to_tuple(exclusively([&] { return boost_.strong(); }), sizes_.length);
  }

  py::tuple pickled() {
    return py::make_tuple(sizes_.length, sizes_.selectors, sizes_.balls, sizes_.history, sizes_.cache,
                          state());
  }

  using Pickled = std::tuple<long long, long long, long long, long long, long long, py::dict>;
  static std::unique_ptr<SharedOnlineBoost> unpickled(const py::tuple& pickled) {
    const auto [length, selectors, balls, history, cache, state] = pickled.cast<Pickled>();
    auto boost =
        std::make_unique<SharedOnlineBoost>(length, selectors, balls, history, cache, 0, OnlineBoost::kPrior);
    boost->restore(state);
    return boost;
  }
};

BatchBoost make_batch_boost(const std::vector<FloatArray>& arrays, long long candidates, std::uint64_t seed,
                            const std::vector<bool>& sources) {
  std::vector<Rows> bags;
  for (const FloatArray& array : arrays)
    bags.push_back(
        checked_rows(array, "bag " + std::to_string(bags.size()), bags.empty() ? 0 : bags[0].length));
  const py::gil_scoped_release released;
  return BatchBoost(bags, sources, in_range("candidates", candidates, 1, kMaxInstances), seed);
}

py::tuple fit(const BatchBoost& boost, const std::vector<int>& labels, long long rounds, std::uint64_t seed,
              double share, double rate) {
  StrongClassifier strong;
  {
    const py::gil_scoped_release released;
    strong = boost.fit(labels, in_range("rounds", rounds, 1, 10000), seed, share, rate);
  }
  return to_tuple(strong, boost.length());
}

}  // namespace
}  // namespace mil

void bind_boosting(pybind11::module_& module) {
  using namespace mil;
  module.def("instruction_sets", &instruction_sets);
  module.def("instruction_set", [] { return kSetNames[static_cast<int>(instruction_set().load())]; });
  module.def("use_instruction_set", &use_instruction_set, "name"_a);

  module.def("squared_distances", &all_pairs, "centres"_a, "bag"_a);
  module.def("nearest", &nearest_instances, "centres"_a, "bag"_a);

  py::class_<SharedOnlineBoost>(module, "OnlineBoost")
      .def(py::init<long long, long long, long long, long long, long long, std::uint64_t, double>(),
           "length"_a, "selectors"_a, "balls"_a, "history"_a, "cache"_a, "seed"_a,
           "prior"_a = OnlineBoost::kPrior)
      .def("update", &SharedOnlineBoost::update, "bag"_a, "positive"_a)
      .def("strong", &SharedOnlineBoost::strong)
      .def("state", &SharedOnlineBoost::state)
      .def("restore", &SharedOnlineBoost::restore, "state"_a)
      .def(py::pickle([](SharedOnlineBoost& boost) { return boost.pickled(); },
                      &SharedOnlineBoost::unpickled));

  py::class_<BatchBoost>(module, "BatchBoost")
      .def(py::init(&make_batch_boost), "bags"_a, "candidates"_a, "seed"_a, "sources"_a)
      .def("fit", &fit, "labels"_a, "rounds"_a, "seed"_a = 0, "share"_a = 1.0, "rate"_a = 1.0);
}
