"""The GPUs that can be simulated."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Chip:
    device_id: int
    renderer: str  # what Mesa's GL_RENDERER contains
    subslices: int
    eus_per_subslice: int = 16
    discrete: bool = False
    driver: str = "i915"
    # The telemetry region that Sysman takes temperatures from, and the bytes in it that hold one.
    telemetry_guid: int = 0x4F9302
    temperature_offsets: tuple[int, ...] = tuple(range(56, 62))

    @property
    def bdf(self) -> str:
        return "0000:03:00.0" if self.discrete else "0000:00:02.0"

    @property
    def pci_id(self) -> str:
        return f"8086:{self.device_id:04X}"


CHIPS = {
    "broadwell": Chip(0x1616, "BDW GT2", 3, 8),
    "skylake": Chip(0x1912, "SKL GT2", 3, 8),
    "coffeelake": Chip(0x3E92, "CFL GT2", 3, 8),
    "icelake": Chip(0x8A52, "ICL GT2", 8, 8),
    "tigerlake": Chip(0x9A49, "TGL GT2", 6),
    "alderlake": Chip(0x46A6, "ADL GT2", 6),
    "dg1": Chip(0x4905, "DG1", 6, discrete=True),
    "a770": Chip(0x56A0, "DG2", 32, discrete=True),
}
