"""Reads the CPU part of a JSON report."""

from typing import Any

from harness.run import report


def hotspots(result: Any) -> dict[str, Any]:
    return {hotspot["function"]: hotspot for hotspot in result["hotspots"]}


def shares(result: Any) -> dict[str, float]:
    """Each function's own share of the samples, in percent."""
    total = sum(hotspot["self_s"] for hotspot in result["hotspots"])
    return {name: 100 * hotspot["self_s"] / total for name, hotspot in hotspots(result).items()}


def tasks(result: Any) -> dict[str, Any]:
    return {task["name"]: task for task in result["tasks"]}


def findings(result: Any) -> set[str]:
    return {finding["key"] for finding in result["cpu"]["findings"]}


def tree(*flags: object, capture: object = "run.gputop") -> dict[tuple[str, ...], float]:
    """The total seconds of each path from a root."""
    def walk(nodes: Any, above: tuple[str, ...]) -> Any:
        for node in nodes:
            path = (*above, node["name"])
            yield path, node["total_s"]
            yield from walk(node["children"], path)
    return dict(walk(report(str(capture), *flags)["cpu"]["tree"], ()))


def seconds_ending(paths: dict[tuple[str, ...], float], *names: str) -> float:
    return sum(total for path, total in paths.items() if path[-len(names):] == names)
