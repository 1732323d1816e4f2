"""The GPUs that can be simulated. OpenGL runs on those with i915, from Broadwell on."""

from dataclasses import dataclass

OA_FORMATS = ("A45", "A32u40", "A24u40", "MPEC", "PEC")


@dataclass(frozen=True)
class Chip:
    device_id: int
    version: int  # of the graphics, times 100
    renderer: str  # what Mesa's GL_RENDERER contains
    subslices: int
    eus_per_subslice: int = 16
    discrete: bool = False
    driver: str = "i915"
    oa_format: str = "A32u40"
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
    "haswell": Chip(0x0412, 750, "HSW GT2", 2, 8, oa_format="A45"),
    "broadwell": Chip(0x1616, 800, "BDW GT2", 3, 8),
    "skylake": Chip(0x1912, 900, "SKL GT2", 3, 8),
    "coffeelake": Chip(0x3E92, 900, "CFL GT2", 3, 8),
    "icelake": Chip(0x8A52, 1100, "ICL GT2", 8, 8),
    "tigerlake": Chip(0x9A49, 1200, "TGL GT2", 6),
    "alderlake": Chip(0x46A6, 1200, "ADL GT2", 6),
    "dg1": Chip(0x4905, 1210, "DG1", 6, discrete=True),
    "a770": Chip(0x56A0, 1255, "DG2", 32, discrete=True, oa_format="A24u40"),
    "meteorlake": Chip(0x7D55, 1270, "MTL", 8, oa_format="A24u40"),
    "b580": Chip(0xE20B, 2001, "BMG", 20, 8, discrete=True, driver="xe", oa_format="PEC",
                 telemetry_guid=0x5E2F8210, temperature_offsets=(164, 168)),
}
