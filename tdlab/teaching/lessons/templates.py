"""The text with which the editor starts a new lesson, or a new page of each kind."""

PAGE_TEMPLATES = {
    "Text": r"""page: A list
figure: text
    text:
        - The first point, with a **term** in bold.
        - The second, with a formula: $\delta = R + \gamma V(S') - V(S)$.
caption: One or two lines that say what to see.
notes: Only the presenter sees this.
reveal: text 1
stage:
    reveal: text 2
""",
    "World": r"""page: A world
world: cliff
learner: sarsa
at: 1 episode
figure: world
    values: state
    marks: agent, greedy
slider: epsilon 0 to 1 by 0.05
caption: After one episode.
stage:
    play: 20 episodes
    caption: After {{episodes}} episodes.
""",
    "One update": r"""page: One update
world: cliff
learner: q-learning
path: up right
at: 1 step, before the update
figure: world
    cells: (2, 0) to (3, 1)
    marks: agent, move, update
figure: backups
caption: The agent has moved up.
question: What is the target?
answer: {{target}}.
""",
    "Study": r"""page: A comparison
world: cliff
study:
    method: sarsa
    method: q-learning
    measure: return
    episodes: 200
    runs: 20
figure: study
caption: The mean of 20 runs.
""",
    "Chart": r"""page: A chart
world: random-walk
learner: td
at: 50 episodes
figure: chart
    dashed: {{exact-values}} as True
    line: {{values}} as Learned
    x label: State
caption: The values after {{episodes}} episodes.
""",
    "Derivation": r"""page: A derivation
figure: derivation
    line: G_t &= R_{t+1} + \gamma R_{t+2} + \cdots
        reason: The definition
    line: &= R_{t+1} + \gamma G_{t+1}
        reason: Take $\gamma$ out
reveal: derivation 1
stage:
    reveal: derivation 2
""",
    "Table": r"""page: A table
figure: table
    header: Method | Target
    row: SARSA | $R + \gamma Q(S', A')$
    row: Q-learning | $R + \gamma \max_a Q(S', a)$
""",
    "Episodes": r"""page: Some episodes
world:
    episodes:
    A 0 B 1
    B 0
learner: td
figure: episodes
""",
    "Quiz": r"""page: A quiz
figure: quiz
    true: SARSA is on-policy.
        reason: Its target uses the action that it takes.
    false: Q-learning is on-policy.
        reason: It learns the values of the greedy policy.
caption: Tick the statements that are true.
stage:
    reveal: quiz 1 to 2
""",
}
NEW_LESSON = f"tdlab lesson 2\ntitle: My lesson\n\n{PAGE_TEMPLATES['Text']}"
