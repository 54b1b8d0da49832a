"""Builders for the plans and code replies that tests script."""


def task(task_id, title=None, description="", **files):
    return {"id": task_id, "title": title or f"Do {task_id}", "description": description, **files}


def ticket(ticket_id, *tasks, **fields):
    return {
        "id": ticket_id,
        "title": f"Ticket {ticket_id}",
        "description": f"What {ticket_id} is for.",
        "acceptance_criteria": [f"{ticket_id} works"],
        "tasks": list(tasks),
        **fields,
    }


def plan(*tickets, **fields):
    return {"title": "A feature", "summary": "Its summary.", "tickets": list(tickets), **fields}


def file(path, content):
    return f"<<<FILE {path}>>>\n{content}<<<END>>>\n"


def edit(path, find, replace):
    return f"<<<EDIT {path}>>>\n<<<FIND>>>\n{find}\n<<<REPLACE>>>\n{replace}\n<<<END>>>\n"
