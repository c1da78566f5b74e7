"""The comparing in compare_pytorch.py, on given results."""

import unittest

from compare_pytorch import MODES, Kernel, Run, compare, cut_at_marks

STEP = [Kernel("gemm", 60.0), Kernel("gelu", 39.0), Kernel("fill", 1.0)]


def a_round(graph_kernels=STEP, seconds=0.0011):
    """gpuspan's results are as given; the profiler sees STEP, and costs 20%."""
    renamed = [Kernel(f"void {name}()", time) for name, time in STEP]
    return {
        "untraced": Run(dict.fromkeys(MODES, 0.001), {}),
        "gpuspan": Run(
            {"eager": seconds, "graph": 0.001}, {"eager": STEP, "graph": graph_kernels}
        ),
        "profiler": Run(dict.fromkeys(MODES, 0.0012), dict.fromkeys(MODES, renamed)),
    }


def timed(*times):
    return [Kernel(kernel.name, time) for kernel, time in zip(STEP, times)]


def span(name, start, category="kernel"):
    return {"ph": "X", "cat": category, "name": name, "ts": start, "dur": 2}


class Comparing(unittest.TestCase):
    def test_equal_results_pass(self):
        figures, faults = compare([a_round()] * 3)
        self.assertEqual(faults, [])
        self.assertIn(
            "PyTorch, graph: gpuspan has 3 kernels, torch.profiler 3", figures
        )
        self.assertIn(
            "PyTorch, eager: a step takes 1.000 ms untraced, +10.0% (+10.0% to +10.0%) "
            "under gpuspan, +20.0% (+20.0% to +20.0%) under torch.profiler",
            figures,
        )

    def test_one_missing_kernel_fails(self):
        _, faults = compare([a_round(), a_round(STEP[1:]), a_round()])
        self.assertEqual(faults, ["graph: gpuspan has 2 kernels, torch.profiler 3"])

    def test_time_on_the_wrong_kernel_fails_though_the_total_is_right(self):
        _, faults = compare([a_round(timed(45, 54, 1))] * 3)
        self.assertEqual(len(faults), 2)
        self.assertIn("-25.0% (-25.0% to -25.0%) for gemm", faults[0])
        self.assertIn("for gelu", faults[1])

    def test_a_short_kernel_is_not_judged_alone(self):
        self.assertEqual(compare([a_round(timed(60, 39, 2))] * 3)[1], [])

    def test_costing_more_than_the_profiler_fails(self):
        _, faults = compare([a_round(seconds=0.0013)] * 3)
        self.assertEqual(len(faults), 1)
        self.assertIn("eager: a step takes 1.000 ms untraced, +30.0%", faults[0])

    def test_noise_is_no_fault(self):
        slow = a_round(timed(120, 78, 2), seconds=0.002)
        self.assertEqual(compare([slow, slow, a_round()])[1], [])
        figures, faults = compare([slow, slow])
        self.assertEqual(faults, [])
        self.assertIn("too few to judge", figures[-1])

    def test_traces_are_cut_at_the_marks(self):
        marks = [span("at::cuda::spin_kernel(long)", start) for start in (10, 20, 30)]
        others = [span("b", 16), span("a", 13), span("c", 25), span("warm-up", 5)]
        others += [
            span("Memset", 14, "gpu_memset"),
            {"ph": "M", "name": "process_name"},
        ]
        self.assertEqual(
            cut_at_marks(marks + others, "kernel"),
            {"eager": [("a", 2), ("b", 2)], "graph": [("c", 2)]},
        )
        with self.assertRaisesRegex(ValueError, "2 of 3 marks"):
            cut_at_marks(marks[1:] + others, "kernel")


if __name__ == "__main__":
    unittest.main()
