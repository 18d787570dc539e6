"""What the `web` fixture publishes. The places are made up, so no model knows the answers."""

QUESTION, ANSWER = "How tall is the Larkspur lighthouse?", "47 metres"
QUESTION_ZH, ANSWER_ZH = "青岚大桥全长多少米？", "1860"

# path: (title, *paragraphs). The first paragraph is the search snippet, and holds no answer.
PAGES = {
    "/lighthouse": (
        "Larkspur lighthouse",
        "A granite tower guards the northern entrance to the bay, where shoals once wrecked a ship every winter.",
        "The Larkspur lighthouse is 47 metres tall. Its lamp was first lit in 1871 and burned whale oil.",
        "An electric motor has turned the lens since 1932. Visitors may climb the stairs between April and October.",
    ),
    "/ferry": (
        "Larkspur ferry",
        "A small car ferry links the harbour with the islands, and passes the lighthouse on its way out.",
        "The ferry crossing to Gannet Island takes 35 minutes. Bicycles travel free of charge on every sailing.",
        "In a gale the boat stays in port, and tickets remain valid for the following day.",
    ),
    "/orchard": (
        "Pruning quince trees",
        "Quince grows into a tangle unless its crown is opened to light and air every few years.",
        "Quince trees are best pruned in late winter, while they are dormant. Remove crossing branches first.",
        "A mature tree bears fruit on the tips of the previous summer's shoots, so leave most of those alone.",
    ),
    "/bridge": (
        "青岚大桥",
        "这座斜拉桥横跨白鹭江，连接南北两岸的老城区和新港区，是当地最繁忙的过江通道。",
        "青岚大桥全长1860米。大桥于2009年建成通车，桥面设有双向六条车道，两侧另有人行道。",
        "每年春季，养护单位都会检查全部拉索。遇到八级以上大风时，桥面禁止货车通行。",
    ),
    "/tea": (
        "云栖绿茶",
        "这种茶产自海拔较高的山坡，那里常年多雾，土壤偏酸，适合茶树缓慢生长。",
        "冲泡云栖绿茶的水温以80度为宜。水温过高会使茶汤发苦，香气也散得更快。",
        "茶叶应当密封后放在阴凉干燥的地方，开封以后最好在两个月之内喝完。",
    ),
}
