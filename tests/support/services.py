"""A real SLURM and a real S3 server, on loopback."""

import getpass
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest

from support import program, wait_until

# SLURM's own limits need its database. This plug-in has its controller refuse a second job with the name "limited".
SUBMIT_LIMIT = """
function slurm_job_submit(job, partitions, user)
    for _, other in pairs(slurm.jobs) do
        if job.name == "limited" and other.name == "limited" and other.job_state % 256 < 2 then
            slurm.log_user("QOSMaxSubmitJobPerUserLimit")
            return slurm.ESLURM_ACCOUNTING_POLICY or slurm.ERROR
        end
    end
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, user)
    return slurm.SUCCESS
end
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(*command, **options):
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()


@contextmanager
def slurm_in(folder):
    """Starts a one-node SLURM cluster, and yields the environment for its commands."""
    munged, controller, node = map(program, ("munged", "slurmctld", "slurmd"))
    if getpass.getuser() != "root":
        pytest.skip("this SLURM runs its jobs as root")
    host = socket.gethostname().split(".")[0]
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": free_port(),
        "SlurmdPort": free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.sock",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "slurmctld.pid",
        "SlurmdPidFile": folder / "slurmd.pid",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "JobAcctGatherType": "jobacct_gather/none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "ReturnToService": 2,
        "OverTimeLimit": 10,  # minutes: on a busy machine, a job can take longer to start than its short wall time
        "NodeName": f"node1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=32 RealMemory=64000",
        "PartitionName": "main Nodes=ALL Default=YES MaxTime=1-0",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "JobSubmitPlugins": "lua",
    }
    (folder / "job_submit.lua").write_text(SUBMIT_LIMIT)
    (folder / "slurm.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    (folder / "key").write_bytes(os.urandom(1024))
    (folder / "key").chmod(0o600)
    environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
    files = {"socket": "munge.sock", "key-file": "key", "pid-file": "munge.pid", "seed-file": "munge.seed"}

    def says(*command):
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    with ExitStack() as stack:
        stack.enter_context(running(munged, "-F", "-f", *(f"--{flag}={folder / name}" for flag, name in files.items())))
        wait_until((folder / "munge.sock").exists)
        stack.enter_context(running(controller, "-D", env=environment))
        stack.enter_context(running(node, "-D", "-N", "node1", env=environment))
        wait_until(lambda: says("sinfo", "-ho", "%T").strip() == "idle", 60)
        try:
            yield environment
        finally:
            says("scancel", "--user", "root")
            wait_until(lambda: not says("squeue", "-h"), 60)


class S3Server:
    SECRET = "a-secret-for-tests"

    def __init__(self, folder, region="us-east-1"):
        self.folder, self.region, self.port, self._stack = folder, region, free_port(), ExitStack()
        (folder / "data" / "runs").mkdir(parents=True)  # the bucket
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{self.port}",
            "AWS_REGION": region,
            "AWS_ACCESS_KEY_ID": "tester",
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        settings = {
            "ROOT_USER": "tester",
            "ROOT_PASSWORD": self.SECRET,
            "SITE_REGION": self.region,
            "UPDATE": "off",
            "BROWSER": "off",
            "CALLHOME_ENABLE": "off",
        }
        environment = (
            os.environ | {f"MINIO_{key}": value for key, value in settings.items()} | {"HOME": str(self.folder)}
        )
        command = (program("minio"), "server", self.folder / "data", "--address", f"127.0.0.1:{self.port}", "--quiet")
        self._stack.enter_context(running(*command, env=environment))
        wait_until(self._is_ready, 60)

    def _is_ready(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as link:
            link.sendall(b"GET /minio/health/cluster HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            return b" 200 " in link.recv(100)

    def stop(self):
        self._stack.close()
