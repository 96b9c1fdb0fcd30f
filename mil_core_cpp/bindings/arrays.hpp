// NumPy arrays into and out of the core.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <mutex>
#include <string>

#include "rows.hpp"

namespace mil {

namespace py = pybind11;

// Other number types and layouts are converted on the way in.
using FloatArray =
    py::array_t<float, py::array::c_style | py::array::forcecast | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

// A view of a 2-D array of usable values, with `length` columns unless that is 0. Otherwise ValueError.
inline Rows checked_rows(const FloatArray& array, const std::string& name, size_t length = 0) {
  if (array.ndim() != 2)
    throw py::value_error(name + " must have 2 dimensions, not " + std::to_string(array.ndim()));
  const Rows rows{array.data(),
                  in_range(("the number of rows in " + name).c_str(), array.shape(0), 0, kMaxInstances),
                  in_range("the descriptor length", array.shape(1), 1, kMaxLength)};
  if (length && rows.length != length)
    throw py::value_error(name + " must have " + std::to_string(length) + " columns, not " +
                          std::to_string(rows.length));
  in_range(("the number of values in " + name).c_str(), array.size(), 0, kMaxValues);
  if (!all_usable(rows.data, array.size()))
    throw py::value_error(name + " holds NaN, infinity or a value beyond 1e15");
  return rows;
}

// A copy, as a flat array or with `columns` columns.
template <class Values>
py::array to_numpy(const Values& values, size_t columns = 0) {
  using Result = py::array_t<typename Values::value_type>;
  return columns ? Result({values.size() / columns, columns}, values.data())
                 : Result(values.size(), values.data());
}

// A learner at which Python threads take turns. It lists its arrays with `each_array(visit)`, which calls
// visit(name, vector) for each of them.
template <class Learner>
class Shared {
 public:
  template <class... Settings>
  explicit Shared(const typename Learner::Sizes& sizes, Settings... settings)
      : sizes_(sizes), boost_(sizes, settings...) {}

  py::dict state() {
    py::dict state;
    copy().each_array([&](const char* name, const auto& values) { state[name] = to_numpy(values); });
    return state;
  }

  // The state must have the names, types and sizes of the learner's arrays. Otherwise ValueError.
  void restore(const py::dict& state) {
    Learner restored = copy();
    size_t known = 0;
    restored.each_array([&](const char* name, auto& values) {
      using Stored = py::array_t<typename std::decay_t<decltype(values)>::value_type, py::array::c_style>;
      if (!state.contains(name)) throw py::value_error(std::string("the state lacks ") + name);
      const py::object stored = state[name];
      if (!Stored::check_(stored) || py::array(stored).ndim() != 1 || py::len(stored) != values.size())
        throw py::value_error(std::string("the state's ") + name + " has the wrong type or size");
      std::copy_n(static_cast<const char*>(py::array(stored).data()), values.size() * sizeof values[0],
                  reinterpret_cast<char*>(values.data()));
      ++known;
    });
    require(known == state.size(), "the state has arrays that this learner does not know");
    restored.check();
    exclusively([&] { boost_ = std::move(restored); });
  }

 protected:
  // Runs `work` without the GIL and with the mutex held. It must not touch Python objects.
  template <class Work>
  auto exclusively(Work work) {
    const py::gil_scoped_release released;
    const std::lock_guard<std::mutex> lock(mutex_);
    return work();
  }

  const typename Learner::Sizes sizes_;
  Learner boost_;

 private:
  Learner copy() {
    return exclusively([&] { return boost_; });
  }
  std::mutex mutex_;
};

}  // namespace mil
