// Python's view of the soft-ball learner.
#include "bindings/arrays.hpp"
#include "soft/soft_boost.hpp"

namespace mil {
namespace {

using MarkArray = py::array_t<std::int8_t, py::array::c_style | py::array::forcecast>;

struct SharedSoftBoost : Shared<SoftBoost> {
  SharedSoftBoost(long long length, long long selectors, long long balls, float noise, float mixing,
                  std::uint64_t seed)
      : Shared({length, selectors, balls}, SoftBoost::Augmentation{noise, mixing}, seed) {}

  bool update(const FloatArray& array, bool positive, const MarkArray& mark_array,
              const FloatArray& prior_logits) {
    const Rows bag = checked_rows(array, "the bag", sizes_.length);
    require(mark_array.ndim() == 1 && py::len(mark_array) == bag.count, "there must be one mark an instance");
    const std::vector<std::int8_t> marks(mark_array.data(), mark_array.data() + bag.count);
    for (const auto mark : marks)
      require(kNegative <= mark && mark <= kPositive, "a mark must be -1, 0 or 1");
    require(prior_logits.ndim() == 1 && py::len(prior_logits) == bag.count &&
                all_usable(prior_logits.data(), bag.count),
            "there must be one finite prior logit an instance");
    return exclusively([&] { return boost_.update(bag, positive, marks.data(), prior_logits.data()); });
  }

  py::tuple strong() {
    const auto [strong, threshold] =
        exclusively([&] { return std::pair(boost_.strong(), boost_.threshold()); });
    return py::make_tuple(to_numpy(strong.centres, sizes_.length), to_numpy(strong.radii),
                          to_numpy(strong.alphas), threshold);
  }
};

}  // namespace
}  // namespace mil

void bind_soft_boosting(pybind11::module_& module) {
  using namespace mil;
  using namespace py::literals;
  py::class_<SharedSoftBoost>(module, "SoftBoost")
      .def(py::init<long long, long long, long long, float, float, std::uint64_t>(), "length"_a,
           "selectors"_a, "balls"_a, "noise"_a, "mixing"_a, "seed"_a)
      .def("update", &SharedSoftBoost::update, "bag"_a, "positive"_a, "marks"_a, "prior_logits"_a)
      .def("strong", &SharedSoftBoost::strong)
      .def("state", &SharedSoftBoost::state)
      .def("restore", &SharedSoftBoost::restore, "state"_a)
      .def_readonly_static("PRIOR", &SoftBalls::kPrior)
      .def_readonly_static("SCORED", &kScored);
}
