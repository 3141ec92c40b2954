import socket
import subprocess
import sys
import time
import unittest

from support import Server, temp_dir

from whetstone import get_prompt


class GetPromptTest(unittest.TestCase):
    def test_it_follows_the_label_and_outlives_the_server(self):
        server, cache = Server(self), temp_dir(self)
        task = server.call("POST", "/api/tasks", name="support")

        def release(text):
            config = server.call("POST", "/api/run_configs", task_id=task["id"], model="openai/gpt-5-mini", system=text)
            server.call("PUT", "/api/labels/production", run_config_id=config["id"])

        def eventually(wanted):
            options = {"data": server.data, "cache_dir": cache, "ttl_seconds": 0, "timeout_seconds": 60}
            deadline = time.monotonic() + 60
            while get_prompt("support", fallback="Built in.", **options) != wanted:
                self.assertLess(time.monotonic(), deadline, f"It never gave {wanted!r}")
                time.sleep(0.02)

        with self.assertLogs("whetstone") as logs:
            eventually("Built in.")
            release("First.")
            eventually("First.")
            server.call("DELETE", f"/api/labels/production?task_id={task['id']}")
            eventually("Built in.")
            release("Second.")
            eventually("Second.")
            self.assertEqual(get_prompt("support", fallback="", url=server.url, token="wrong", cache_dir=False), "")
            server.stop()
            eventually("Second.")
        self.assertIn("has the label production", logs.output[0])

        call = "get_prompt('support', fallback='', data=sys.argv[1], cache_dir=sys.argv[2])"
        restarted = f"import sys; from whetstone import get_prompt; print({call})"
        printed = subprocess.run([sys.executable, "-c", restarted, server.data, cache], capture_output=True, text=True)
        self.assertEqual(printed.stdout, "Second.\n")

    def test_a_server_that_never_answers_gives_the_fallback(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"http://127.0.0.1:{silent.getsockname()[1]}"
            text = get_prompt("answer", fallback="Built in.", url=url, timeout_seconds=0.05, cache_dir=False)
        self.assertEqual(text, "Built in.")

    def test_importing_the_package_loads_nothing_that_an_app_does_not_need(self):
        loaded = "import sys, whetstone; print([name for name in sys.modules if name.startswith('whetstone.')])"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", loaded], text=True), "[]\n")
