"""Every figure and table, each a function from the evidence to an exhibit."""

from collections.abc import Callable

from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.figures.as_published import hardening, open_choices, phv
from netsm4.analysis.figures.beyond import (
    best_ports,
    esp,
    esp_latency,
    faster,
    faster_latency,
    faster_peak,
    hardened_throughput,
    scaling,
    speedup,
    tofino2,
    tofino2_builds,
)
from netsm4.analysis.figures.coexistence import coexistence
from netsm4.analysis.figures.fitted import would_have_to_be_true
from netsm4.analysis.figures.listings import (
    all_keys,
    all_latency,
    all_resources,
    all_throughput,
    conformance,
    latency,
    latency_cdf,
    systems,
    throughput,
)
from netsm4.analysis.figures.paper import fig6a, fig6b, fig6c, fig7a, fig7b, fig7c, table1, table2
from netsm4.analysis.figures.rdma import (
    all_rdma,
    fig8a,
    fig8b,
    loop_ports,
    rdma_latency,
    rdma_throughput,
)
from netsm4.analysis.figures.relatives import (
    aes_fig3,
    aes_fig4,
    aes_resources,
    chacha_latency,
    chacha_throughput,
    sipid_fig2,
    sipid_fig3,
    sipid_table5,
)
from netsm4.analysis.figures.validation import model_parameters, model_sweep, model_validation
from netsm4.analysis.ratios import gains as gains

YOURS = "Your data"

# These are the groups of exhibits. An exhibit is named after its function, with - for _.
SECTIONS: dict[str, tuple[Callable[[Evidence], Exhibit], ...]] = {
    YOURS: (throughput, latency, latency_cdf),
    "The NET-SM4 paper": (fig6a, fig6b, fig6c, table1, fig7a, fig7b, fig7c, table2, fig8a, fig8b),
    "Our designs": (
        *(faster, faster_latency, faster_peak, speedup, hardened_throughput, hardening),
        coexistence,
        *(esp, esp_latency, rdma_throughput, rdma_latency, tofino2, tofino2_builds),
    ),
    "Related papers": (
        *(aes_fig3, aes_fig4, aes_resources, sipid_fig2, sipid_fig3, sipid_table5),
        *(chacha_throughput, chacha_latency),
    ),
    "The model and its assumptions": (
        *(model_validation, model_sweep, model_parameters, scaling, best_ports, loop_ports),
        *(would_have_to_be_true, open_choices, phv),
    ),
    "All results": (
        *(systems, all_throughput, all_latency, all_rdma, all_keys, all_resources, conformance),
    ),
}
