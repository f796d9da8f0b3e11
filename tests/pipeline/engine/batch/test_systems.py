"""Parsing the output of each batch system. Only SLURM is installed, so the other samples follow their manuals."""

import json
import os

import pytest

from magicseeds.pipeline.engine.batch.systems import SYSTEMS, parse_listing

from support import cli, published, refusal
from support.batch import shell_script, write_config

# Each has a running job, a waiting one and one that has ended.
LISTINGS = {
    "slurm": "1 main RUNNING None\n2 main PENDING Priority\n3 main COMPLETING None",
    "pbs": "Job ID Username Queue Jobname SessID NDS TSK Memory Time S Time\n"
    "1.head me workq magicseeds 4321 1 4 8gb 02:00 R 00:01\n"
    "2.head me workq magicseeds   -- 1 4 8gb 02:00 Q    --\n"
    "3.head me workq magicseeds 4322 1 4 8gb 02:00 E 01:59",
    "sge": "job-ID prior name user state submit/start at queue slots\n"
    "  1 0.555 magicseeds me r  01/02/2025 10:00:00 all.q@n1 4\n"
    "  2 0.000 magicseeds me qw 01/02/2025 10:00:00          4\n"
    "  3 0.555 magicseeds me dr 01/02/2025 10:00:00 all.q@n1 4",
    "lsf": "JOBID USER STAT QUEUE\n1 me RUN normal head n1\n2 me PEND normal head\n3 me EXIT normal head n1",
    "oar": "1: Running\n2: Waiting\n3: Terminated",
    "moab": "1 me Running 4 1:59:00 Thu Jan 2\nMoab.2 me Idle 4 2:00:00 Thu Jan 2\n2 active jobs 8 of 16 in use",
    "htcondor": "1.0 2 undefined\n2.0 1 undefined\n3.0 4 undefined",
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_systems_listing_is_read(system):
    jobs = parse_listing(SYSTEMS[system], LISTINGS[system])
    assert {int(float(job)): listed[:2] for job, listed in jobs.items()} == {1: (True, False), 2: (False, False)}


def classify(system, line, directives=""):
    [listed] = parse_listing(SYSTEMS[system], line, directives).values()
    return "stuck" if listed.is_stuck else "failed" if listed.has_failed else "waiting"


SLURM_REASONS = {
    "stuck": "InvalidAccount InvalidQOS QOSNotAllowed AccountNotAllowed MaxMemPerLimit JobHeldUser JobHeldAdmin "
    "PartitionTimeLimit PartitionNodeLimit PartitionConfig BadConstraints DependencyNeverSatisfied ReservationDeleted "
    "QOSMaxWallDurationPerJobLimit AssocMaxMemPerJob QOSMaxCpuPerNode QOSMinCpuNotSatisfied QOSMinGRES "
    "ReservationInvalid BurstBufferOperation",
    "waiting": "None Priority Resources BeginTime Dependency Reservation ReqNodeNotAvail PartitionDown Licenses "
    "QOSMaxJobsPerUserLimit QOSMaxNodePerUserLimit QOSGrpCPUMinutesLimit AssocMaxJobsLimit MaxJobsPerAccount",
    "failed": "JobHoldMaxRequeue",
}


@pytest.mark.parametrize("expected", SLURM_REASONS)
def test_slurm_reason_codes_are_classified(expected):
    reasons = SLURM_REASONS[expected].split()
    assert {reason: classify("slurm", f"1 main PENDING {reason}") for reason in reasons} == dict.fromkeys(
        reasons, expected
    )


# The messages that SLURM 17.11 to 26.05 prints in place of a code. Some hold names, which a site may choose freely.
@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("Job's QOS not permitted to use this partition (gpu allows high,long not normal)", "stuck"),
        ("Job's QOS not permitted to use this partition (gpu denies low,normal including normal)", "stuck"),
        ("Job's QOS not known, so it can't use this partition (gpu allows high)", "stuck"),
        ("Job's account not permitted to use this partition (gpu allows physics not art)", "stuck"),
        ("Job's account not permitted to use this partition (gpu denies guests including guests)", "stuck"),
        ("Job's account not known, so it can't use this partition (gpu allows physics)", "stuck"),
        ("uid 1000 not in group permitted to use this partition (gpu). groups allowed: staff", "stuck"),
        ("Reservation course was deleted", "stuck"),
        ("Reservation course is invalid", "stuck"),
        ("job requeued in special exit state", "stuck"),
        ("burst_buffer/lua: setup: no such pool", "stuck"),
        ("Burst buffer pre_run error", "stuck"),
        ("job requeued in held state", "failed"),
        ("launch failed requeued held", "failed"),
        ("launch failure limit exceeded requeued held", "failed"),
        ("user env retrieval failed requeued held", "failed"),
        ("Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions", "waiting"),
        ("ReqNodeNotAvail, Reserved for maintenance", "waiting"),
        ("ReqNodeNotAvail, UnavailableNodes:twoGpusPerNode[1-3],rack_HOLD", "waiting"),
    ],
)
def test_slurm_reason_messages_are_classified(reason, expected):
    line = f"1 gpu PENDING {reason}"
    assert classify("slurm", line) == expected
    assert parse_listing(SYSTEMS["slurm"], line)["1"].description == f"PENDING, {reason}"


@pytest.mark.parametrize(
    ("system", "line", "directives", "expected"),
    [
        ("slurm", "1 main REQUEUE_HOLD None", "", "stuck"),
        ("slurm", "1 main STAGE_OUT burst_buffer/lua: Stage-out in progress", "", "waiting"),
        ("slurm", "1 main ? InvalidReason", "", "waiting"),  # from an squeue that is older than the controller
        ("slurm", "1 main,short PENDING PartitionTimeLimit", "", "waiting"),
        (
            "slurm",
            "1 main,gpu PENDING Job's QOS not known, so it can't use this partition (gpu allows a)",
            "",
            "waiting",
        ),
        ("slurm", "1 main,gpu PENDING JobHeldUser", "", "stuck"),
        ("pbs", "1.head me workq magicseeds -- 1 4 8gb 02:00 H --", "", "stuck"),
        ("pbs", "1.head me workq magicseeds -- 1 4 8gb 02:00 H --", "-W depend=afterok:5", "waiting"),
        ("sge", "1 0.000 magicseeds me hqw 01/02/2025 10:00:00 4", "", "stuck"),
        ("sge", "1 0.000 magicseeds me hqw 01/02/2025 10:00:00 4", "-hold_jid 5", "waiting"),
        ("sge", "1 0.000 magicseeds me Eqw 01/02/2025 10:00:00 4", "", "failed"),
        ("lsf", "1 me PSUSP normal head", "", "stuck"),
        ("oar", "1: Hold", "", "stuck"),
        ("moab", "1 me BatchHold 4 2:00:00 Thu Jan 2", "", "stuck"),
        ("htcondor", "1.0 5 via condor_hold (by user me)", "", "stuck"),
        ("htcondor", "1.0 5 Error from slot1@n1: Failed to execute", "", "failed"),
        ("htcondor", "1.0 5 Spooling input data files", "", "waiting"),
    ],
)
def test_a_held_job_is_recognized_on_every_system(system, line, directives, expected):
    assert classify(system, line, directives) == expected


def stub_lsf(folder, **commands):
    for name, text in commands.items():
        shell_script(folder / name, text)
    write_config(folder, kind="lsf")
    return {"env": os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}, "cwd": folder}


@pytest.mark.slow
def test_a_refusal_by_lsf_is_shown(tmp_path):
    options = stub_lsf(tmp_path, bsub="echo 'Bad queue name. Job not submitted.' >&2; exit 255")
    assert "Bad queue name" in refusal("count", 5, "--config", "slurm.toml", through=cli, **options)


@pytest.mark.slow
def test_a_run_continues_where_jobs_cannot_be_listed(tmp_path):
    bsub = (
        'cat > job; setsid sh -c "sleep 4; exec sh job" >/dev/null 2>&1 & echo "Job <$!> is submitted to queue <a1>."'
    )
    options = stub_lsf(tmp_path, bsub=bsub, bkill='kill -- "-$1"; echo "$1" > killed', bjobs="exit 1")
    done = cli("count", 5, "--config", "slurm.toml", "--json", **options)
    assert json.loads(done.stdout)["normalized"] == str(published("normalized", 5))
    assert "Cannot list the jobs" in done.stderr
    assert (tmp_path / "killed").read_text().strip().isdigit()
