"""The GPU through the package and the command. `BOLTZKIT_ADAPTER` numbers the adapter to use."""

import json
import os
import subprocess
import sys

import pytest

import boltzkit
from boltzkit.dimod import SimulatedAnnealingSampler
from models import EXAMPLES, glass

ADAPTER = int(os.environ.get("BOLTZKIT_ADAPTER") or -1)
needs_adapter = pytest.mark.skipif(ADAPTER < 0, reason="set BOLTZKIT_ADAPTER")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="hides Vulkan's drivers")
RING = EXAMPLES / "ring20.qubo"


def python(*words, **variables):
    words = [sys.executable, *map(str, words)]
    return subprocess.run(
        words, capture_output=True, text=True, env=os.environ | variables, check=False
    )


@needs_adapter
def test_solve_and_the_command_give_the_same_reads_and_name_the_adapter():
    found = boltzkit.solve(RING, adapter=ADAPTER, reads=150, sweeps=30, seed=4)
    name = boltzkit.devices()[ADAPTER].name
    assert found.objective == boltzkit.solve(RING).objective
    assert found.kernel.startswith("gpu") and name in found.device

    words = ["-m", "boltzkit", "solve", RING, "--adapter", ADAPTER, "--seed", 4]
    words += ["--reads", 150, "--sweeps", 30]
    record = json.loads(python(*words, "--json").stdout)
    assert [read["solution"] for read in record["reads"]] == found.reads.states.tolist()
    assert record["device"] == found.device
    assert f"device     {found.device}\n" in python(*words).stdout
    assert f"{ADAPTER}  {name}" in python("-m", "boltzkit", "devices").stdout


@needs_adapter
def test_the_dimod_sampler_anneals_on_it():
    bqm, sample = glass(60).to_dimod(), SimulatedAnnealingSampler().sample
    samples = sample(bqm, num_reads=200, num_sweeps=50, adapter=ADAPTER, seed=1)
    assert len(samples) == 200 and "adapter" in samples.info["device"]
    assert samples.record.energy == pytest.approx(bqm.energies(samples))
    with pytest.raises(ValueError, match="constant beta"):
        sample(bqm, beta_range=(1, 1), adapter=ADAPTER)


@needs_adapter
def test_a_progress_function_ends_a_run():
    network = glass(300)
    found = boltzkit.solve(
        network, adapter=ADAPTER, time=60, progress=lambda done, best: done > 0
    )
    assert (found.stop, found.objective) == ("interrupted", network.objective(found))


@needs_adapter
@on_linux
def test_a_forked_child_is_refused_and_does_not_hang():
    program = f"""
import boltzkit, os
solve = lambda: boltzkit.solve({str(RING)!r}, adapter={ADAPTER}, reads=1, sweeps=1)
solve()
if os.fork():
    os.wait()
else:
    try:
        solve()
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
"""
    assert "use the GPU only in them" in python("-c", program).stdout


@on_linux
def test_with_no_driver_the_cpu_works_and_the_gpu_is_refused():
    hidden = {"VK_ICD_FILENAMES": os.devnull, "VK_DRIVER_FILES": os.devnull}
    program = f"""
import boltzkit
print(boltzkit.solve({str(RING)!r}).stop, "vulkan" in open("/proc/self/maps").read())
print(boltzkit.devices())
boltzkit.solve({str(RING)!r}, device="gpu")
"""
    done = python("-c", program, **hidden)
    assert done.stdout == "proved False\n[]\n"
    assert "RuntimeError: no GPU was found" in done.stderr

    done = python("-m", "boltzkit", "solve", RING, "--device", "gpu", **hidden)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no GPU was found" in done.stderr


def test_other_models_refuse_it():
    done = python("-m", "boltzkit", "solve", EXAMPLES / "roster.lp", "--device", "gpu")
    assert done.returncode == 2 and "--device does not apply" in done.stderr
