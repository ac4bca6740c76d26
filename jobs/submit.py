"""Submits `kgbuild run` to a cluster through the Ray Jobs API, and follows its log.

    python jobs/submit.py --address http://HEAD:8265 --upload run.toml -- \\
        s3://bucket/docs --out s3://bucket/graph.nt.gz --work s3://bucket/work --config run.toml

Every node needs kgbuild installed. Corpora and large models belong in shared storage: Ray
uploads at most 100 MiB.
"""

import argparse
import asyncio
import shlex
import shutil
import tempfile
from pathlib import Path

from ray.job_submission import JobStatus, JobSubmissionClient


async def follow(client: JobSubmissionClient, job: str) -> JobStatus:
    async for lines in client.tail_job_logs(job):
        print(lines, end="", flush=True)
    while not (status := client.get_job_status(job)).is_terminal():
        await asyncio.sleep(1)
    return status


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--address", default="http://127.0.0.1:8265", help="the head's dashboard")
    parser.add_argument(
        "--upload",
        action="append",
        default=[],
        type=Path,
        help="a file or folder that the job finds under its name",
    )
    parser.add_argument("--no-wait", action="store_true", help="print the job's id and return")
    parser.add_argument("run", nargs="+", help="after --, the arguments of `kgbuild run`")
    options = parser.parse_args()
    if not any(argument.startswith(("--work", "--config")) for argument in options.run):
        parser.error("give the run a --work folder that all nodes share and that outlives the job")
    try:
        client = JobSubmissionClient(options.address)
        with tempfile.TemporaryDirectory() as folder:
            for path in options.upload:
                (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(folder, path.name))
            job = client.submit_job(
                entrypoint=shlex.join(
                    ["python", "-m", "kgbuild", "run", *options.run, "--ray", "auto"]
                ),
                runtime_env={"working_dir": folder} if options.upload else {},
            )
    except (OSError, RuntimeError) as error:
        raise SystemExit(f"Could not submit the job: {error}") from error
    print(job, flush=True)
    if not options.no_wait and asyncio.run(follow(client, job)) != JobStatus.SUCCEEDED:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
