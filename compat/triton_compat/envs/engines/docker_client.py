"""The one module that talks to Docker."""

import os
import subprocess
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import docker
import requests
from docker.errors import APIError, DockerException, ImageNotFound, NotFound
from docker.types import DeviceRequest, Mount

from triton_compat.common.console import progress
from triton_compat.core.errors import BuildError, CompatError
from triton_compat.core.safe_text import excerpt

if TYPE_CHECKING:
    from docker.models.containers import Container
    from docker.models.images import Image

LABEL = "triton-compat"
HOME = "/triton-compat/home"
SECONDS_TO_ANSWER = 10
SECONDS_OF_SILENCE = 1800
"""An engine is silent for minutes while it takes in a context of several GB."""
CHUNK_BYTES = 1 << 20
BUILD_LINE_LIMIT = 2000
BUILD_LINES_IN_AN_ERROR = 10
REMOVAL_TRIES = 300
SECONDS_BETWEEN_TRIES = 0.1
# An image is built as root, and run as our own user, who must be able to read it whatever our umask is.
READABLE_BY_ALL = ("--mode=a+rX", "--owner=0", "--group=0")


@dataclass(frozen=True)
class Hardware:
    """What a container is given of this machine, besides folders."""

    requests: tuple[DeviceRequest, ...] = ()
    nodes: tuple[Path, ...] = ()
    files: Mapping[str, Path] = field(default_factory=dict)
    """The files of this machine to mount, by their path in the container."""
    library_folder: str | None = None
    """A folder of the container in which to look for libraries first."""
    variables: Mapping[str, str] = field(default_factory=dict)


NO_HARDWARE = Hardware()


def connect() -> docker.DockerClient:
    try:
        docker.from_env(timeout=SECONDS_TO_ANSWER).close()  # Making a client asks the engine for its version.
        return docker.from_env(timeout=SECONDS_OF_SILENCE)
    except DockerException as error:
        advice = "Start Docker, point DOCKER_HOST at an engine, or use --engine venv."
        raise CompatError(f"No Docker engine answers: {error}\n{advice}") from None


class RunningContainer:
    def __init__(self, container: "Container", output: Iterator[bytes]) -> None:
        self._container = container
        self._output = output

    def lines(self) -> Iterator[str]:
        with _failing_as("follow the container"):
            for chunk in self._output:
                yield from chunk.decode(errors="replace").splitlines()

    def kill(self) -> None:
        with suppress(DockerException, requests.RequestException):  # It has ended, or its engine has.
            self._container.kill()


class Docker:
    """A connection to an engine. Whatever the engine refuses is raised as a BuildError."""

    def __init__(self) -> None:
        self._client = connect()

    def image_id(self, name: str) -> str | None:
        """Returns the id of an image, or None if the engine does not have it."""
        with _failing_as(f"look for {name}"):
            try:
                return str(self._client.images.get(name).id)
            except ImageNotFound:
                return None

    def image_sizes(self, names: Collection[str], remove: bool) -> list[int]:
        """Returns the sizes of our images with these names. With `remove`, it removes them too."""
        sizes = []
        with _failing_as("remove our images" if remove else "list our images"):
            images = self._client.images.list(filters={"label": f"{LABEL}=cell"})
            for image in images:
                tags = [tag for tag in image.tags if tag.removeprefix(f"{LABEL}:") in names]
                for tag in tags:
                    sizes.append(_own_size(image, images))
                    if remove:
                        self._client.images.remove(tag)
        return sizes

    def pull(self, name: str) -> str:
        """Pulls an image, and returns its id."""
        progress(f"Pulling {name}")
        with _failing_as(f"pull {name} (name another with --base-image)"):
            return str(self._client.images.pull(name).id)

    def build(self, context: Path, tag: str) -> None:
        log = []
        # The context is streamed, since the SDK would first copy all of it into a temporary file.
        with (
            _failing_as(f"build {tag}"),
            subprocess.Popen(["tar", "-C", context, *READABLE_BY_ALL, "-c", "."], stdout=subprocess.PIPE) as tar,
        ):
            stream: Any = _output_of(tar)
            events = self._client.api.build(
                fileobj=stream,
                custom_context=True,
                tag=tag,
                labels={LABEL: "cell"},
                network_mode="host",
                rm=True,
                forcerm=True,
                decode=True,
            )
            for event in events:
                if line := event.get("stream", "").strip():
                    log.append(line)
                    progress(f"  {excerpt(line, BUILD_LINE_LIMIT)}")
                if "error" in event:
                    last_lines = log[-BUILD_LINES_IN_AN_ERROR:]
                    raise BuildError("\n".join([f"Docker could not build {tag}:", *last_lines, event["error"]]))

    @contextmanager
    def run(
        self,
        image: str,
        command: list[str],
        *,
        read_only: Collection[Path] = (),
        writable: Collection[Path] = (),
        hardware: Hardware = NO_HARDWARE,
        network: bool = False,
        variables: Mapping[str, str] | None = None,
    ) -> Iterator[RunningContainer]:
        """Runs a command in a new container. Each folder is mounted at the path that it has on the host."""
        folders = dict.fromkeys([*read_only, *writable])
        mounts = [Mount(str(folder), str(folder), "bind", read_only=folder not in writable) for folder in folders]
        mounts += [Mount(target, str(file), "bind", read_only=True) for target, file in hardware.files.items()]
        environment = {"HOME": HOME, "TMPDIR": HOME, "USER": "cell", **(variables or {}), **hardware.variables}
        with _failing_as("create a container"):
            if hardware.library_folder:
                environment["LD_LIBRARY_PATH"] = ":".join([hardware.library_folder, *self._library_path(image)])
            container = self._client.containers.create(
                image,
                entrypoint=command,
                labels={LABEL: "worker"},
                user=self._own_user(),
                environment=environment,
                mounts=mounts,
                tmpfs={HOME: "exec,mode=1777"},
                network_mode="host" if network else "none",
                device_requests=list(hardware.requests) or None,
                devices=[str(node) for node in hardware.nodes],
                shm_size="8g",
                init=True,
                auto_remove=True,  # The engine then removes it even if we are killed.
            )
        try:
            with _failing_as("start the container"):
                output = container.attach(stream=True)
                container.start()
            yield RunningContainer(container, output)
        finally:
            _remove(container)

    def _library_path(self, image: str) -> list[str]:
        """Returns the image's own LD_LIBRARY_PATH, if it has one."""
        settings = self._client.images.get(image).attrs["Config"].get("Env") or ()
        return [setting.partition("=")[2] for setting in settings if setting.startswith("LD_LIBRARY_PATH=")]

    def _own_user(self) -> str:
        """Returns the user whose files in a container belong to our own user on the host."""
        rootless = "name=rootless" in (self._client.info().get("SecurityOptions") or ())
        return "0:0" if rootless else f"{os.getuid()}:{os.getgid()}"


@contextmanager
def _failing_as(action: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, requests.RequestException) as error:
        cause = str(getattr(error, "explanation", None) or error)
        raise BuildError(f"Docker could not {action}: {cause}") from error


def _output_of(process: "subprocess.Popen[bytes]") -> Iterator[bytes]:
    assert process.stdout
    while chunk := process.stdout.read(CHUNK_BYTES):
        yield chunk


def _own_size(image: "Image", others: "list[Image]") -> int:
    """Leaves out the size of the image of ours that it was built on, since several share one torch."""
    layers = image.attrs["RootFS"]["Layers"]
    below = [other.attrs["Size"] for other in others if other.attrs["RootFS"]["Layers"] == layers[:-1]]
    return int(image.attrs["Size"] - max(below, default=0))


def _remove(container: "Container") -> None:
    """Removes a container, and waits until it is gone."""
    for _ in range(REMOVAL_TRIES):
        try:
            container.remove(force=True)
        except (NotFound, requests.ConnectionError):
            return
        except APIError:  # The engine is removing it already.
            time.sleep(SECONDS_BETWEEN_TRIES)
