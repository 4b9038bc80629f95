"""One small file of each format, by name."""

import json

PET = {"$ref": "#/components/schemas/Pet"}
OPENAPI = {
    "openapi": "3.0.3",
    "info": {"title": "Pets", "version": "1"},
    "paths": {
        "/pets/{id}": {
            "parameters": [
                {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
            ],
            "put": {
                "summary": "Change a pet",
                "tags": ["pets"],
                "requestBody": {"content": {"application/json": {"schema": PET}}},
                "responses": {
                    "200": {"description": "Done", "content": {"text/plain": {"example": "ok"}}}
                },
            },
        }
    },
    "components": {
        "schemas": {
            "Pet": {"required": ["name"], "properties": {"name": {"type": "string"}, "mother": PET}}
        }
    },
}

NOTEBOOK = {
    "nbformat": 4,
    "metadata": {"kernelspec": {"language": "julia"}},
    "cells": [
        {"cell_type": "markdown", "source": ["# Rain\n", "Totals"]},
        {"cell_type": "markdown", "source": "```\nleft open"},
        {
            "cell_type": "code",
            "source": "f()",
            "outputs": [
                {"output_type": "stream", "name": "stdout", "text": "1%\r"},
                {"output_type": "stream", "name": "stdout", "text": ["100%\n", "done\n"]},
                {
                    "output_type": "execute_result",
                    "data": {
                        "text/plain": "a",
                        "text/html": "<table><tr><th>a<th>b<tr><td>1<td>2</table>",
                    },
                },
                {"output_type": "display_data", "data": {"text/plain": "x", "text/latex": "$x^2$"}},
                {"output_type": "error", "traceback": ["\x1b[31mOops\x1b[0m", "line 1"]},
            ],
        },
    ],
}

SAMPLES = {
    "api.json": json.dumps(OPENAPI),
    "a.ipynb": json.dumps(NOTEBOOK),
    "a.csv": 'Title\n\na;b\n1;"x;\ny"\n2;3\n',
    "a.md": "---\ntitle: T\nlist: &a [1, 2]\nsame: *a\n---\n# A\n",
    "a.yaml": "swagger: '2.0'\nhost: x.org\nschemes: [https]\npaths:\n  /a:\n    post:\n"
    "      parameters: [{name: b, in: body, schema: {type: array, items: {type: integer}}}]\n"
    "      responses:\n        200: {description: OK, examples: {application/json: {id: 1}}}\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>Hello</i>\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n42\n",
    "a.vtt": "WEBVTT\n\nNOTE x\n\nid\n00:01.000 --> 00:02.000\n<v Ann>A &amp; B\n\n"
    "00:03.000 --> 00:04.000\nNOTE it\n",
    "a.svg": '<svg xmlns="http://www.w3.org/2000/svg"><title>Plan</title><style>a{}</style>'
    '<text y="1">In<tspan>put</tspan><tspan y="9">side</tspan></text>'
    '<g style="fill:red;display:none"><text>secret</text></g></svg>',
    "a.rss": "<rss><channel><title>News</title><item><title>One</title><link>https://x.org/1</link>"
    "<description>&lt;b&gt;Hi&lt;/b&gt;</description></item></channel></rss>",
    "a.xls": '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" '
    'xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">'
    '<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>'
    '<Worksheet ss:Name="S"><Table>'
    "<Row><Cell><Data>a</Data></Cell><Cell><Data>b</Data></Cell><Cell><Data>c</Data></Cell></Row>"
    '<Row><Cell ss:StyleID="p"><Data ss:Type="Number">0.25</Data></Cell><Cell ss:Index="3">'
    '<Data ss:Type="DateTime">2024-01-05T00:00:00.000</Data></Cell></Row>'
    "</Table></Worksheet></Workbook>",
    "a.rst": """\
Title
=====
See *this*, :func:`~a.b` and `it <https://x.org>`_.

.. code-block:: python
   :linenos:

   f()

.. py:function:: f(a)

   Does it.

   :param a: first

== ==
a  b
== ==
1  2
== ==
""",
    "a.org": """\
#+TITLE: Notes
* First
Some *bold*, =a_b=, a/b/c and [[https://x.org][a link]].[fn:1]
- [X] one
  - nested
#+BEGIN_SRC python
,* x
#+END_SRC
| a | b |
|---+---|
| 1 | 2 |
[fn:1] The note.
""",
    "a.tex": r"""\documentclass{article}
\newcommand{\us}{Our \textbf{tool}}
\title{G\"odel}
\begin{document}
\section{Start} % unseen
\us{} is 5\% of $x^2$~\cite{k}.\footnote{Yes.}
\begin{enumerate}\item one \item two\end{enumerate}
\begin{tabular}{ll}\hline a \& b & c \\ 1 & 2 \\ \hline\end{tabular}
\begin{lstlisting}[language=C]
if (a % 2) {
\end{lstlisting}
\end{document}
""",
}
