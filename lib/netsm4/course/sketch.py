"""Draw a switch's pipeline, with the words that the course uses for its parts."""

from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.style import BLUE, GREEN, GREY, VERMILION
from netsm4.course.canvas import Canvas, diagram
from netsm4.targets import TOFINO1


def pipeline_sketch() -> Exhibit:
    """Draw one pass through Tofino 1, and the loop that begins the next pass."""
    pitch = 18 / TOFINO1.stages

    def draw(canvas: Canvas) -> None:
        for gress, x in (("Ingress", 7), ("Egress", 37)):
            canvas.text(x + 13, 4.2, gress, weight="bold", size=8)
            canvas.box((x, 5.5, 3.4, 10), "parser", GREEN, rotation=90)
            for stage in range(TOFINO1.stages):
                canvas.box((x + 4.1 + stage * pitch, 5.5, pitch - 0.2, 7.5), colour=BLUE)
            canvas.text(x + 13, 14.4, f"{TOFINO1.stages} stages")
            canvas.box((x + 22.6, 5.5, 3.4, 10), "deparser", GREEN, rotation=90)
        for start, end in ((0.5, 7), (33, 37), (63, 69.5)):
            canvas.arrow((start, 9), (end, 9))
        canvas.text(3.5, 7.6, "packet in", color=GREY)
        canvas.text(66.5, 7.6, "packet out", color=GREY)
        loop = ((63, 13), (66, 13), (66, 18), (4, 18), (4, 13), (7, 13))
        canvas.arrow(*loop, colour=VERMILION)
        canvas.text(35, 19.5, "A loop port sends the packet back for another pass", color=VERMILION)

    return diagram("One pass through a switch's pipeline", 21, draw)
