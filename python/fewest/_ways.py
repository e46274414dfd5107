"""What routes and drives have in common."""

from typing import TYPE_CHECKING, Any

from ._arguments import Path
from ._grid import Grid

if TYPE_CHECKING:
    from ._native import _FoundPath


class Way:
    """A path across a map, with its measurements in the world."""

    grid: Grid

    @property
    def metres(self) -> float | None:
        """The path's length on the ground, if the map has a scale."""
        return self.grid._map.measure(self._native_path())[0]

    @property
    def positions(self) -> list[tuple[float, float]] | None:
        """The x and y of each cell of the path, or of each pose, on a placed map."""
        return self.grid._map.measure(self._native_path())[1]

    @property
    def waypoints(self) -> list[tuple[float, ...]]:
        """The x, y and yaw of the path's ends and bends. A yaw is in radians, from the x axis
        towards the y axis. On a map that is not placed, x is the column and y the row. In a volume
        each is a layer, a row and a column."""
        return list(map(tuple, self.grid._map.measure(self._native_path())[2]))

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """The line through the waypoints, in the system `Grid.crs`, for shapely and geopandas."""
        lines = self.grid._map.measure(self._native_path())[3]
        if len(lines) == 1:
            return {"type": "LineString", "coordinates": lines[0]}
        return {"type": "MultiLineString", "coordinates": lines}

    def save(self, path: Path) -> None:
        """Draw the path (``.png``, ``.svg``), or write its waypoints (``.csv``, ``.geojson``)."""
        self.grid._map.draw(self._native_path(), path)

    def _repr_png_(self) -> bytes:
        return self.grid._map.draw(self._native_path(), None)

    def _native_path(self) -> "_FoundPath":
        raise NotImplementedError
