#include "surf/surf.hpp"

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <stdexcept>

namespace py = pybind11;

namespace {

py::tuple surf(const py::array_t<uint8_t, py::array::c_style>& grey, size_t max_points) {
  if (grey.ndim() != 2) throw std::invalid_argument("SURF takes a grey image, with two dimensions");
  mil::surf::Features features;
  {
    py::gil_scoped_release release;
    features = mil::surf::extract(grey.data(), grey.shape(1), grey.shape(0), max_points);
  }
  const size_t count = features.points.size();
  return py::make_tuple(
      py::array_t<float>({count, size_t{mil::surf::kDescriptorLength}}, features.descriptors.data()),
      py::array_t<float>({count, sizeof(mil::surf::Point) / sizeof(float)},
                         reinterpret_cast<const float*>(features.points.data())));
}

}  // namespace

void bind_surf(py::module_& module) {
  module.def("surf", &surf, py::arg("grey"), py::arg("max_points"),
             "Descriptors (n x 64) and points (n x 5: x, y, scale, angle, response), strongest first.");
}
