// The Python module. Each file beside this one binds one part of the core and holds no logic.
#include <pybind11/pybind11.h>

void bind_boosting(pybind11::module_& module);
void bind_soft_boosting(pybind11::module_& module);
void bind_surf(pybind11::module_& module);

PYBIND11_MODULE(_core, module) {
  module.doc() = "Ball learners, boosting, the distance kernel and SURF.";
  bind_boosting(module);
  bind_soft_boosting(module);
  bind_surf(module);
}
