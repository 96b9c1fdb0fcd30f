#include "kernel/distances.hpp"

#include "kernel/tile.hpp"

namespace mil {
namespace {

// Sums step(sum, instances' value, centre's value) over the descriptor, for every centre and instance.
template <class Step>
void all_pairs(Rows centres, Rows bag, float* out, Step step) {
  thread_local Array<float> memory;
  memory.resize(std::max(memory.size(), Tile<Avx512, float>::kInstances * bag.length));
  float* const panel = memory.data();

  vectorised([=](auto set) {
    using Block = Tile<decltype(set), float>;
    for (size_t start = 0; start < bag.count; start += Block::kInstances) {
      const size_t width = std::min(Block::kInstances, bag.count - start);
      for (size_t i = 0; i < width; ++i) Block::pack(bag[start + i], i, bag.length, panel);

      for (size_t top = 0; top < centres.count; top += Block::kCentres) {
        const size_t height = std::min(Block::kCentres, centres.count - top);
        const void* rows[Block::kCentres];
        for (size_t c = 0; c < Block::kCentres; ++c) rows[c] = centres[top + std::min(c, height - 1)];

        Block tile;
        alignas(64) float sums[Block::kCentres][Block::kInstances];
        tile.each([](auto& sum, size_t, size_t) { sum = typename Block::Vector{}; });
        tile.accumulate(rows, panel, bag.length, step);
        tile.each([&](auto& sum, size_t c, size_t first) { store(&sums[c][first], sum); });
        for (size_t c = 0; c < height; ++c) {
          float* const to = out + (top + c) * bag.count + start;
          if (width == Block::kInstances) {  // a copy of known size needs no call
            std::memcpy(to, sums[c], sizeof sums[c]);
          } else {
            std::copy_n(sums[c], width, to);
          }
        }
      }
    }
  });
}

}  // namespace

void dot_products(Rows centres, Rows bag, float* out) {
  all_pairs(centres, bag, out, [](auto& sum, const auto& x, float c) { sum += x * c; });
}

void squared_distances(Rows centres, Rows bag, float* out) {
  all_pairs(centres, bag, out, [](auto& sum, const auto& x, float c) { sum += (x - c) * (x - c); });
}

}  // namespace mil
